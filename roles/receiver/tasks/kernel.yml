---
- name: Set the kernel and its arguments
  ansible.builtin.include_role:
    name: suribench.lab.kernel
    tasks_from: "{{ __receiver_kernel_tasks | default('main') }}"
  vars:
    kernel_minimum: "{{ __receiver_oldest_kernel }}"
    kernel_arguments: "{{ [receiver_kernel_arguments, __receiver_tuning_arguments] | flatten }}"
