---
- name: Open the results
  ansible.builtin.import_tasks: open.yml
  vars: {sweep_campaign: search}

- name: Run the probes
  ansible.builtin.import_tasks: main.yml
