---
# A trial whose replays are split over several senders.
- name: Start the engine
  ansible.builtin.import_tasks: warm_up.yml

- name: Let each sender wait for the signal
  suribench.lab._replay:
    step: arm
    order: "{{ __sweep_order }}"
    share: "{{ __sweep_share }}"
  delegate_to: "{{ item.sender }}"
  loop: "{{ __sweep_order.traffic.shares }}"
  loop_control:
    index_var: __sweep_share
  when: __sweep_engine.ready

- name: Give the signal
  suribench.lab._replay:
    step: signal
    order: "{{ __sweep_order }}"
  when: __sweep_engine.ready

- name: Wait for each sender, and fetch its logs
  suribench.lab._replay:
    step: collect
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"
    share: "{{ __sweep_share }}"
  delegate_to: "{{ item.sender }}"
  loop: "{{ __sweep_order.traffic.shares }}"
  loop_control:
    index_var: __sweep_share
  when: __sweep_engine.ready

- name: Drain the ring, stop the engine and fetch its logs
  suribench.lab._engine:
    step: stop
    order: "{{ __sweep_order }}"
    dest: "{{ __sweep_order.folder }}"

- name: Draw up the ledger, and commit the trial
  suribench.lab._campaign:
    step: commit
    folder: "{{ __sweep_order.folder }}"
