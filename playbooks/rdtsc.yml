---
- name: Time cpuid and rdtsc in each setup
  ansible.builtin.import_playbook: sweep.yml
  vars:
    sweep_campaign: rdtsc
