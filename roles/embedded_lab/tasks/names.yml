---
# These become folders, host names and words of `ip -batch`.
- name: Refuse a name that is not plain
  ansible.builtin.fail:
    msg: "{{ __embedded_lab_faults[0] }}"
  when: __embedded_lab_faults | length > 0
