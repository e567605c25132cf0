---
# Comes first in each playbook. Ansible reads neither inventory/ nor ansible.cfg of an installed collection.
- name: Check the inventory, and complete it
  # With --limit, another host takes localhost's place.
  hosts: localhost:all
  gather_facts: false
  run_once: true # noqa: run-once[play]
  tasks:
    - name: Refuse --limit where it would skip the plan or one host of a pair
      ansible.builtin.fail:
        msg: A sweep takes no --limit. Choose its receivers with -e sweep_receiver=NAME.
      when: ansible_limit is defined and __refuses_limit | default(false)

    - name: Check the inventory
      suribench.lab._inventory: {step: check}
      register: __inventory

    - name: Add the embedded lab if there is no inventory, and the connection settings that the user left unset
      ansible.builtin.add_host: "{{ item }}"
      loop: "{{ __inventory.add }}"
      changed_when: false

    - name: Do the same for sudo on the controller, which starts the embedded lab
      ansible.builtin.set_fact:
        ansible_become_method: "{{ __inventory.controller.ansible_become_method }}"
      delegate_to: localhost
      delegate_facts: true
      when: __inventory.controller | length > 0
