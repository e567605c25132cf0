---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Put the hosts' settings back as they were found
  hosts: senders:receivers
  gather_facts: false
  become: true
  tasks:
    - name: Claim the host
      ansible.builtin.import_tasks: tasks/claim.yml

    - name: Restore the NICs, IRQs and CPUs
      ansible.builtin.import_role: {name: suribench.lab.tuning, tasks_from: restore}

    - name: Restore the kernel and its arguments
      ansible.builtin.import_role: {name: suribench.lab.kernel, tasks_from: restore}

    - name: Take backports out of apt's sources
      ansible.builtin.import_role: {name: suribench.lab.apt_backports, tasks_from: restore}

    - name: Take the builds' PPAs out of apt's sources
      ansible.builtin.import_role: {name: suribench.lab.suricata_build, tasks_from: restore}

    - name: Release the host, and put apt's daily jobs back as they were
      suribench.lab._claim: {state: restored}
