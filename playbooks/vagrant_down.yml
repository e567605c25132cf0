---
- name: Remove the Vagrant lab
  hosts: localhost
  gather_facts: false
  become: true
  tasks:
    - name: Remove the Vagrant lab
      ansible.builtin.import_role:
        name: suribench.lab.vagrant_lab
        tasks_from: down
