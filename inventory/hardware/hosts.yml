---
# A lab of your own: copy this file, put in your names, and give it to a playbook with -i. See docs/labs.md.
receivers:
  hosts:
    sensor.lab.example:
      sender: generator.lab.example
      test_interfaces: [enp65s0f0]
senders:
  hosts:
    generator.lab.example:
      test_interfaces: [enp1s0f0]
