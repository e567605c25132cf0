---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Start the embedded lab
  ansible.builtin.import_playbook: lab_start.yml
