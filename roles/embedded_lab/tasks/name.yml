---
- name: Refuse a name that is no plain folder name
  ansible.builtin.fail:
    msg: embedded_lab_name must be 1 to 24 letters, digits or dashes.
  when: embedded_lab_name is not match('[A-Za-z0-9-]{1,24}$')
