---
- name: Wait for the guests, and read their apt sources
  ansible.builtin.command:
    argv: "{{ __vagrant_lab_ssh + [item, __vagrant_lab_read_sources] }}"
  vars:
    __vagrant_lab_read_sources: grep -rhs '^[^#]' /etc/apt/sources.list /etc/apt/sources.list.d /etc/apt/mirrors; true
  loop: "{{ __vagrant_lab_guests | list }}"
  register: __vagrant_lab_sources
  until: __vagrant_lab_sources.rc == 0
  retries: 30
  delay: 2
  check_mode: false
  changed_when: false

- name: Open the tunnel to those mirrors
  ansible.builtin.include_tasks: access.yml
  vars:
    __vagrant_lab_mirrors: >-
      {{ __vagrant_lab_sources.results | map(attribute='stdout') | join(' ') | suribench.lab.mirror_addresses
         + [vagrant_lab_extra_mirrors] | flatten }}
