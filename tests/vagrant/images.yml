---
# Starts no lab, so CI can do this part of `make vagrant-up` while the embedded lab is in use.
- name: Build the Vagrant lab's root file systems, unless they are cached
  hosts: localhost
  gather_facts: false
  become: true
  vars_files: [../../roles/vagrant_lab/vars/main.yml]
  tasks:
    - name: Build the container's, and the box's
      ansible.builtin.include_role:
        name: suribench.lab.lab_image
      vars:
        lab_image_packages: "{{ packages }}"
      loop: ["{{ __vagrant_lab_tools }}", "{{ __vagrant_lab_box_packages }}"]
      loop_control:
        loop_var: packages
