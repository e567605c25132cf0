---
- name: Start the Vagrant lab
  hosts: localhost
  gather_facts: false
  become: true
  roles:
    - suribench.lab.vagrant_lab
