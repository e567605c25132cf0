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
    - name: Claim the host, end what an interrupted sweep left, and refuse a host that runs another Suricata
      suribench.lab.trial_reset:
        role: "{{ 'receiver' if 'receivers' in group_names else 'sender' }}"
        interfaces: "{{ test_interfaces }}"
        claim: take
        take_over: "{{ sweep_take_over | default(false) }}"

    - name: Provision a sender
      ansible.builtin.include_role: {name: suribench.lab.sender}
      when: "'senders' in group_names"

    - name: Provision a receiver
      ansible.builtin.include_role: {name: suribench.lab.receiver}
      when: "'receivers' in group_names"

    - name: Give the host up
      suribench.lab.trial_reset:
        role: "{{ 'receiver' if 'receivers' in group_names else 'sender' }}"
        interfaces: "{{ test_interfaces }}"
        claim: release
