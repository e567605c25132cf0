---
__receiver_profiles: "{{ tuning_profiles | default({}) }}"
__receiver_host: "{{ __receiver_described.host }}"
__receiver_refusal: "{{ receiver_tuning | suribench.lab.tuning_refusal(__receiver_host, __receiver_profiles) }}"
__receiver_oldest_kernel: >-
  {{ receiver_kernel_minimum or receiver_tuning | suribench.lab.oldest_kernel(__receiver_host, __receiver_profiles) or '' }}
# A host that cannot take the profile yet gets its kernel first, and its arguments in a second pass.
__receiver_tuning_arguments: >-
  {{ [] if __receiver_refusal
     else receiver_tuning | suribench.lab.boot_arguments(__receiver_host, __receiver_profiles, allow_reboot | default(false) | bool) }}
__receiver_kernel_too_old: >-
  {{ __receiver_oldest_kernel | length > 0
     and __receiver_host.kernel | regex_search('\d+\.\d+') is version(__receiver_oldest_kernel, '<') }}
__receiver_needs_kernel_first: "{{ __receiver_kernel_too_old or (kernel_package | default('') | length > 0 and __receiver_refusal | length > 0) }}"
