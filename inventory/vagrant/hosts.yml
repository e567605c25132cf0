---
# Two libvirt guests on this machine. `make vagrant-up` starts them and `make vagrant-down` removes them.
receivers:
  hosts:
    vagrant-receiver:
      sender: vagrant-sender
      test_interfaces: [rx0]
senders:
  hosts:
    vagrant-sender:
      test_interfaces: [tx0]
vagrant_lab:
  hosts:
    vagrant-receiver:
    vagrant-sender:
  vars:
    shared_machine: true
    allow_reboot: true
    sweep_unaccounted_tolerance: 0
    # An emulator stalls its guests all the time, so no trial would be valid.
    sweep_lost_time_tolerance: >-
      {{ 1 if lookup('file', '/var/lib/suribench-labs/vagrant/accelerator', errors='ignore') == 'emulation' else 0.05 }}
    # Told this, Ansible runs no sudo.
    ansible_user: root
    ansible_ssh_common_args: -F /var/lib/suribench-labs/vagrant/access/ssh_config
    ansible_control_path_dir: /var/lib/suribench-labs/vagrant/access
    # A busy guest under emulation takes longer than the default to accept a login.
    ansible_ssh_timeout: 60
    ansible_python_interpreter: /usr/bin/python3
