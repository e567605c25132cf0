---
__tuning_host: "{{ __tuning_described.host | default(tuning_host) }}"
__tuning_plan: "{{ tuning_profile | suribench.lab.plan_tuning(__tuning_host, tuning_profiles) }}"
__tuning_refusal: "{{ tuning_profile | suribench.lab.tuning_refusal(__tuning_host, tuning_profiles) }}"
# Check mode has installed no ethtool on a bare host, and without it there is nothing to plan from.
__tuning_plannable: "{{ __tuning_host.ethtool or not ansible_check_mode }}"
