---
- name: Stop where a reboot is not allowed
  ansible.builtin.fail:
    msg: >-
      {{ inventory_hostname }} needs a reboot ({{ __kernel_prepared.reboot_for | join('; ') }}), and all is ready for it.
      Reboot it yourself, or set allow_reboot: true for it in the inventory. Then run this again.
  when: not kernel_allow_reboot | bool

- name: Reboot and wait for the host
  ansible.builtin.reboot:
    reboot_timeout: "{{ kernel_reboot_timeout }}"
    msg: suribench is changing the kernel or its arguments
