---
__sweep_present_receivers: "{{ __sweep_pairs | map('first') | select('in', ansible_play_hosts) }}"
__sweep_pair_was_lost: "{{ not hostvars[__sweep_host.pair[0]].__sweep_turn.done | default(true) }}"
__sweep_python_path: /var/lib/suribench/python
