---
- name: Check the lab's name
  ansible.builtin.import_tasks: name.yml

- name: End the hosts
  become: true
  suribench.lab.lab_container:
    name: "{{ embedded_lab_name }}-{{ item }}"
    state: stopped
  loop: "{{ __embedded_lab_hosts }}"

- name: Delete the hosts' files and the lab's keys
  become: true
  ansible.builtin.file:
    path: "{{ __embedded_lab_dir }}"
    state: absent
