---
- name: End the lab's container, and the guests with it
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", stop]
    removes: "{{ __vagrant_lab_dir }}/pid"

- name: Delete the guests' disks and the lab's keys
  ansible.builtin.file:
    path: "{{ __vagrant_lab_dir }}"
    state: absent
