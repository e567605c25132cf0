---
# A lab of your own: copy this folder, put in your names, and run `ansible-playbook -i FOLDER sweep.yml`.
receivers:
  hosts:
    sensor.lab.example:
      sender: generator.lab.example
      test_interfaces: [enp65s0f0]
senders:
  hosts:
    generator.lab.example:
      test_interfaces: [enp1s0f0]
