---
- name: Make the test interfaces quiet
  ansible.builtin.import_role:
    name: suribench.lab.test_nic
  vars:
    test_nic_names: "{{ receiver_interfaces }}"

- name: Tune the kernel, the NICs and the CPUs
  ansible.builtin.import_tasks: tune.yml

- name: Install Suricata
  ansible.builtin.import_role:
    name: suribench.lab.suricata_build
