---
# Starts an engine that goes on running.

# Even a skipped task costs a process, so most trials skip just this one.
- name: Boot the receiver and make its container or guest, where the cell asks
  ansible.builtin.include_tasks: approach.yml
  when: __sweep_order.starts_block or __sweep_order.factors.reset == 'reboot' or __sweep_order.engine.runtime is not none

- name: Reset the receiver, start the engine and read back its settings
  suribench.lab._engine:
    step: start
    order: "{{ __sweep_order }}"
  register: __sweep_engine
