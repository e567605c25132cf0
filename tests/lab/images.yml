---
- name: Build the root file system of test_oldest_host.py, unless it is cached
  hosts: localhost
  gather_facts: false
  become: true
  roles:
    - role: suribench.lab.lab_image
      lab_image_suite: bullseye
