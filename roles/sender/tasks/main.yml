---
- name: Make the test interfaces quiet
  ansible.builtin.import_role:
    name: suribench.lab.test_nic
  vars:
    test_nic_names: "{{ sender_interfaces }}"

- name: Keep the test interfaces quiet and their frames in order, over reboots too
  ansible.builtin.import_role:
    name: suribench.lab.tuning
  vars:
    tuning_nics: "{{ sender_interfaces }}"
    tuning_profile: none
    tuning_sends: true
    tuning_mtu: "{{ test_nic_mtu | default(none) }}"

- name: Install tcpreplay, and numpy for the process that feeds it
  ansible.builtin.import_role:
    name: suribench.lab.packages
  vars:
    packages_names: [tcpreplay, python3-numpy]
