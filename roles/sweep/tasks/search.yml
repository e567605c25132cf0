---
- name: Open the results
  ansible.builtin.import_tasks: open.yml

- name: Run the probes
  ansible.builtin.import_tasks: main.yml
