---
sweep_matrix: "{{ matrix | default('default' if sweep_campaign == 'sweep' else sweep_campaign) }}"
sweep_results: "{{ results | default('') }}"
sweep_results_root: results
sweep_receiver: []
sweep_search: false
sweep_campaign: "{{ 'search' if sweep_search else 'sweep' }}"
sweep_take_over: false
sweep_attempts: 3
sweep_busy_timeout_s: 60
sweep_cache: "{{ lookup('suribench.lab.cache_folder') }}"
sweep_sender_cpus: []
sweep_unaccounted_tolerance: 0.0001
sweep_drain_tolerance_s: 0.05
sweep_lost_time_tolerance: 0.05
sweep_sample_s: 1
sweep_start_timeout_s: 600
sweep_drain_timeout_s: 120
sweep_stop_timeout_s: 60
sweep_stall_timeout_s: 5
