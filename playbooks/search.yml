---
- name: Find each cell's highest rates
  ansible.builtin.import_playbook: sweep.yml
  vars:
    sweep_campaign: search
