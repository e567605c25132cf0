---
- name: Fail if the host booted something else
  ansible.builtin.fail:
    msg: >-
      {{ inventory_hostname }} did not boot as planned ({{ __kernel_drift | join('; ') }}).
      See whether GRUB_DEFAULT in /etc/default/grub names another kernel, or another boot loader starts the host.
  when: __kernel_drift | length > 0
