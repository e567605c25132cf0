---
# A search's probe, on the engine that warm_up.yml has started.
- name: Read the counters, and await the traffic
  suribench.lab._engine:
    step: arm
    order: "{{ __sweep_order }}"
  register: __sweep_engine

- name: Send the traffic, and fetch the sender's logs
  suribench.lab._replay:
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"
  delegate_to: "{{ __sweep_order.sender }}"
  when: __sweep_engine.ready

- name: Drain the ring, and fetch the counters
  suribench.lab._engine:
    step: read
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"

- name: Draw up the ledger, and commit the trial
  suribench.lab._campaign:
    step: commit
    folder: "{{ __sweep_order.folder }}"
