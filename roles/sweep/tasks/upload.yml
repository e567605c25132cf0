---
- name: List the files that the host lacks, if it has room for them
  suribench.lab.missing_files:
    files: "{{ __sweep_plan[__sweep_kind] }}"
    folder: /var/lib/suribench/{{ __sweep_kind }}
  register: __sweep_listed

- name: Copy them
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /var/lib/suribench/{{ __sweep_kind }}/
    mode: "0600"
  loop: "{{ __sweep_listed.missing }}"
