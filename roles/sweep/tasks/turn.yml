---
- name: Ask the campaign for the pair's next orders
  suribench.lab._campaign:
    step: next
    alive: "{{ ansible_play_hosts }}"
    sender_cpus: "{{ sweep_sender_cpus }}"
    timeouts:
      start_s: "{{ sweep_start_timeout_s }}"
      drain_s: "{{ sweep_drain_timeout_s }}"
      stop_s: "{{ sweep_stop_timeout_s }}"
      stall_s: "{{ sweep_stall_timeout_s }}"
      sample_s: "{{ sweep_sample_s }}"
    tolerances:
      unaccounted: "{{ sweep_unaccounted_tolerance }}"
      drain_s: "{{ sweep_drain_tolerance_s }}"
      lost_time: "{{ sweep_lost_time_tolerance }}"
  register: __sweep_turn

- name: Stop when the campaign has no orders left
  ansible.builtin.meta: end_role
  when: __sweep_turn.done

- name: Stage the cells that the campaign has added
  ansible.builtin.include_tasks: stage.yml
  when: __sweep_turn.stage

- name: Carry the orders out
  ansible.builtin.include_tasks: steps/{{ __sweep_order.steps }}.yml
  loop: "{{ __sweep_turn.orders }}"
  loop_control:
    loop_var: __sweep_order
    label: "{{ __sweep_order.id }}"
