---
- name: Run a sweep
  ansible.builtin.import_playbook: playbooks/sweep.yml
