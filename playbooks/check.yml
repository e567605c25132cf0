---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Compare each host with what is wanted
  hosts: senders:receivers
  gather_facts: false
  become: true
  tasks:
    - name: Leave a host alone that a sweep is measuring
      suribench.lab._claim:
        state: checked
        take_over: "{{ sweep_take_over | default(false) }}"

    - name: Check a sender
      ansible.builtin.include_role: {name: suribench.lab.sender, tasks_from: check}
      when: "'senders' in group_names"

    - name: Check a receiver
      ansible.builtin.include_role: {name: suribench.lab.receiver, tasks_from: check}
      when: "'receivers' in group_names"
