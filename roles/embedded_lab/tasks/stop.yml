---
- name: List the lab's hosts
  ansible.builtin.find:
    paths: "{{ __embedded_lab_access }}"
    file_type: directory
  register: __embedded_lab_found
  when: __embedded_lab_access is directory

- name: End the hosts
  suribench.lab.lab_container:
    name: "{{ embedded_lab_name }}-{{ item }}"
    state: stopped
  loop: "{{ __embedded_lab_found.files | default([]) | map(attribute='path') | map('basename') | union(__embedded_lab_hosts) }}"
