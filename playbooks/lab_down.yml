---
- name: Remove the embedded lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the embedded lab
      ansible.builtin.import_role:
        name: suribench.lab.embedded_lab
        tasks_from: down
      vars:
        embedded_lab_name: "{{ hostvars[groups.embedded_lab | first].embedded_lab_name | default('embedded') }}"
