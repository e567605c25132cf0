---
# One trial. plugins/module_utils/order.py declares what an order holds.

# Even a skipped task costs a process, so most trials skip just this one.
- name: Boot the receiver and make its container or guest, where the cell asks
  ansible.builtin.include_tasks: approach.yml
  when: __sweep_order.starts_block or __sweep_order.factors.reset == 'reboot' or __sweep_order.engine.runtime is not none

- name: Reset the receiver, start the engine and read back its settings
  suribench.lab._engine:
    step: start
    order: "{{ __sweep_order }}"
  register: __sweep_engine

- name: Send the traffic, and fetch the sender's logs
  suribench.lab._replay:
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"
  delegate_to: "{{ __sweep_order.sender }}"
  when: __sweep_engine.ready and __sweep_order.traffic.interfaces | length > 0

- name: Drain the ring, stop the engine and fetch its logs
  suribench.lab._engine:
    step: stop
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"

- name: Draw up the ledger, and commit the trial
  suribench.lab._campaign:
    step: commit
    folder: "{{ __sweep_order.folder }}"
