---
- name: Boot the kernel
  ansible.builtin.include_role:
    name: suribench.lab.kernel
    tasks_from: once
  vars:
    kernel_once_release: "{{ __sweep_boot.kernel }}"
    kernel_once_arguments: "{{ __sweep_boot.arguments }}"
    kernel_once_home: "{{ __sweep_described.host }}"

- name: Describe the host under kernel {{ __sweep_boot.kernel }}
  suribench.lab.host_info:
    nics: "{{ __sweep_host.nics }}"
  register: __sweep_surveyed

- name: Keep what its NICs can do there
  ansible.builtin.set_fact:
    __sweep_nics_by_kernel: "{{ __sweep_nics_by_kernel | default({}) | combine({__sweep_boot.kernel: __sweep_surveyed.host.nics}) }}"
