---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Put the hosts' settings back as they were found
  hosts: senders:receivers
  gather_facts: false
  become: true
  tasks:
    # Only another run, or a Suricata that we did not start, keeps a restore from a host.
    - name: Claim the host alone, and then with each test interface that is still there and safe to touch
      suribench.lab._claim:
        state: taken
        side: "{{ 'receiver' if 'receivers' in group_names else 'sender' }}"
        interfaces: "{{ item }}"
        take_over: "{{ sweep_take_over | default(false) }}"
      loop: "{{ [[]] + test_interfaces | batch(1) | list }}"
      loop_control:
        break_when: __restore_claim is failed
      register: __restore_claim
      failed_when: __restore_claim is failed and item == []

    - name: Restore each part, whatever became of the one before
      ansible.builtin.include_tasks: tasks/restore_part.yml
      loop:
        - {role: tuning, what: "the NICs, IRQs and CPUs"}
        - {role: kernel, what: the kernel and its arguments}
        - {role: apt_backports, what: "apt's backports"}
        - {role: suricata_build, what: "apt's PPAs"}
      loop_control:
        loop_var: __restore_part
        label: "{{ __restore_part.role }}"

    - name: Release the host, and put apt's daily jobs back as they were
      suribench.lab._claim: {state: restored}
      register: __restore_released
      ignore_errors: true

    - name: List what could not be put back
      ansible.builtin.fail:
        msg: |-
          All is back as it was found, except for the following. Mend the causes, and run this again.
          {% for line in __restore_all_left %}
          - {{ line }}
          {% endfor %}
      when: __restore_all_left | length > 0
      vars:
        __restore_all_left: >-
          {{ __restore_left | default([]) + ([__restore_released.msg] if __restore_released is failed else []) }}
