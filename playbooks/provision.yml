---
- name: Check the inventory, and start the embedded lab
  ansible.builtin.import_playbook: lab_up.yml

- name: Set up or repair the hosts
  hosts: senders:receivers
  gather_facts: false
  become: true
  # Senders and receivers have no step in common, so neither waits for the other.
  strategy: ansible.builtin.free # noqa: run-once[play]
  tasks:
    - name: Claim the host
      ansible.builtin.import_tasks: tasks/claim.yml

    - name: Provision a sender
      ansible.builtin.include_role: {name: suribench.lab.sender}
      when: "'senders' in group_names"

    - name: Provision a receiver
      ansible.builtin.include_role: {name: suribench.lab.receiver}
      when: "'receivers' in group_names"

    - name: Release the host
      suribench.lab._claim: {state: released}
