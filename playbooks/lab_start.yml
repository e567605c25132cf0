---
- name: Start the embedded lab, if the inventory uses it
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the embedded lab
      ansible.builtin.include_role:
        name: suribench.lab.embedded_lab
      vars:
        embedded_lab_name: "{{ hostvars[groups.embedded_lab | first].embedded_lab_name }}"
        embedded_lab_cables: "{{ groups.receivers | select('in', groups.embedded_lab) | map('suribench.lab.cables', hostvars) | flatten }}"
      when: groups.embedded_lab is defined
