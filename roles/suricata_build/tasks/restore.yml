---
- name: Find the sources and pins of our PPAs
  ansible.builtin.find:
    paths: [/etc/apt/sources.list.d, /etc/apt/preferences.d]
    patterns: suribench-LP-PPA-*
  register: __suricata_build_ppas

- name: Remove them, and the pins last
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ __suricata_build_ppas.files | map(attribute='path') | sort(reverse=true) }}"
