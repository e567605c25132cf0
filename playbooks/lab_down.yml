---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Remove the embedded lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Refuse an inventory of other hosts
      ansible.builtin.fail:
        msg: The inventory has no group embedded_lab, so there is nothing to remove. Leave out -i for the default lab.
      when: not groups.embedded_lab | default([])

    - name: Remove the embedded lab
      ansible.builtin.import_role:
        name: suribench.lab.embedded_lab
        tasks_from: down
      vars:
        embedded_lab_name: "{{ hostvars[groups.embedded_lab | first].embedded_lab_name | default('embedded') }}"
