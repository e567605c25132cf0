---
- name: Compare the test interfaces with what is wanted
  ansible.builtin.import_role:
    name: suribench.lab.tuning
    tasks_from: check
  vars:
    tuning_nics: "{{ sender_interfaces }}"
    tuning_profile: none
    tuning_sends: true
    tuning_mtu: "{{ test_nic_mtu | default(none) }}"
