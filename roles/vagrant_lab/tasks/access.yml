---
- name: Write the lab's keys and SSH settings
  ansible.builtin.include_role:
    name: suribench.lab.lab_access
  vars:
    lab_access_dir: "{{ __vagrant_lab_access }}"
    lab_access_hosts: "{{ __vagrant_lab_guests | list }}"
    lab_access_user: root
    lab_access_mirrors: "{{ __vagrant_lab_mirrors | default([]) }}"
