---
- name: Check the names
  ansible.builtin.import_tasks: names.yml

- name: See whether the lab is up
  ansible.builtin.import_tasks: ask.yml

- name: Start the lab
  when: __embedded_lab_answer.rc != 0
  ansible.builtin.include_tasks:
    file: start.yml
    apply:
      become: true
