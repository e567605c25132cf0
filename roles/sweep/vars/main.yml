---
__sweep_side: "{{ 'receiver' if inventory_hostname == __sweep_plan.receiver else 'sender' }}"
__sweep_pair: "{{ [__sweep_plan.receiver] + __sweep_plan.senders }}"
__sweep_facts: "{{ dict(__sweep_pair | zip(__sweep_pair | map('extract', hostvars, ['__sweep_described', 'host']))) }}"
__sweep_present_receivers: "{{ __sweep_plan.pairs | select('in', ansible_play_hosts) }}"
__sweep_pair_was_lost: "{{ not hostvars[__sweep_plan.receiver].__sweep_taken.done | default(true) }}"
__sweep_python_path: /var/lib/suribench/python
# One template, since each is compiled anew for every task.
__sweep_limits: >-
  {{ {'sample_s': sweep_sample_s | float,
      'start_s': sweep_start_timeout_s | float,
      'drain_s': sweep_drain_timeout_s | float,
      'stop_s': sweep_stop_timeout_s | float,
      'stall_s': sweep_stall_timeout_s | float} }}
__sweep_tolerances: >-
  {{ {'unaccounted': sweep_unaccounted_tolerance | float,
      'drain_s': sweep_drain_tolerance_s | float,
      'lost_time': sweep_lost_time_tolerance | float} }}
