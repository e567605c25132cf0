---
# The files are named by their checksum, and copy puts each in place by a rename: one that is there is whole.
- name: List the files that the host has
  ansible.builtin.find:
    paths: /var/lib/suribench
    patterns: "{{ __sweep_plan[__sweep_kind] | map('basename') }}"
    recurse: true
    depth: 2
  register: __sweep_present

- name: Copy the others
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /var/lib/suribench/{{ __sweep_kind }}/
    mode: "0600"
  loop: "{{ __sweep_plan[__sweep_kind] | unique }}"
  when: item | basename not in __sweep_present.files | map(attribute='path') | map('basename')
