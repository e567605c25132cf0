---
__receiver_profiles: "{{ tuning_profiles | default({}) }}"
__receiver_may_reboot: "{{ kernel_allow_reboot | default(allow_reboot) | default(false) | bool }}"
__receiver_host: "{{ __receiver_described.host | default(receiver_described) }}"
__receiver_refusal: "{{ receiver_tuning | suribench.lab.tuning_refusal(__receiver_host, __receiver_profiles) }}"
__receiver_oldest_kernel: "{{ receiver_kernel_minimum or receiver_tuning | suribench.lab.oldest_kernel(__receiver_host, __receiver_profiles) }}"
# A host that cannot take the tuning yet gets its kernel first, and its arguments in a second pass.
__receiver_tuning_arguments: >-
  {{ [] if __receiver_refusal
     else receiver_tuning | suribench.lab.boot_arguments(__receiver_host, __receiver_profiles, __receiver_may_reboot) }}
__receiver_kernel_too_old: >-
  {{ __receiver_oldest_kernel is truthy
     and __receiver_host.kernel | regex_search('[\d.]+') is version(__receiver_oldest_kernel | string, '<') }}
__receiver_needs_kernel_first: "{{ __receiver_kernel_too_old or (kernel_package | default('') is truthy and __receiver_refusal is truthy) }}"
