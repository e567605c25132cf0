---
- name: Boot the kernel and the arguments that the cell needs
  ansible.builtin.include_role:
    name: suribench.lab.kernel
    tasks_from: once
  vars:
    kernel_once_release: "{{ __sweep_order.engine.kernel }}"
    kernel_once_arguments: "{{ __sweep_order.engine.kernel_args }}"
    kernel_once_home: "{{ __sweep_described.host }}"
    kernel_once_afresh: "{{ __sweep_order.factors.reset == 'reboot' }}"
