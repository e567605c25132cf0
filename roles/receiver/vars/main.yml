---
__receiver_profiles: "{{ tuning_profiles | default({}) }}"
__receiver_host: "{{ __receiver_described.host }}"
__receiver_refusal: "{{ receiver_tuning | suribench.lab.tuning_refusal(__receiver_host, __receiver_profiles) }}"
__receiver_plan: "{{ receiver_tuning | suribench.lab.plan_tuning(__receiver_host, __receiver_profiles) }}"
__receiver_oldest_kernel: >-
  {{ receiver_kernel_minimum or receiver_tuning | suribench.lab.oldest_kernel(__receiver_host, __receiver_profiles) or '' }}
# A host that cannot take the profile yet gets its kernel first, and its arguments in a second pass.
__receiver_tuning_arguments: "{{ [] if __receiver_refusal else __receiver_plan.kernel_args }}"
