---
- name: Compare the kernel with what is wanted
  suribench.lab.kernel_boot:
    state: checked
    minimum: "{{ kernel_minimum }}"
    package: "{{ kernel_package }}"
    arguments: "{{ kernel_arguments }}"
  register: __kernel_compared
