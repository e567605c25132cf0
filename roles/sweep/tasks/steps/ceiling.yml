---
# How fast the sender can send, with no engine listening. The next one may be loading its rules.
- name: Boot the receiver as the cell asks
  ansible.builtin.include_tasks: boot.yml
  when: __sweep_order.starts_block

- name: End the last engine
  suribench.lab._reset:
    side: receiver
    interfaces: "{{ __sweep_host.nics }}"
  when: __sweep_order.warm is none

- name: Send the traffic, and fetch the sender's logs
  suribench.lab._replay:
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"
  delegate_to: "{{ __sweep_order.sender }}"

- name: Draw up the ledger, and commit the trial
  suribench.lab._campaign:
    step: commit
    folder: "{{ __sweep_order.folder }}"
