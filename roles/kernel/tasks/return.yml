---
- name: Have GRUB boot the host's own kernel and arguments
  suribench.lab.boot_once:
    state: homeward
    kernel: "{{ kernel_return_release }}"
  register: __kernel_homeward

- name: Boot the prepared entry
  when: __kernel_homeward.reboot_for | length > 0
  block:
    - name: Reboot
      ansible.builtin.import_tasks: reboot.yml
      vars:
        __kernel_reasons: "{{ __kernel_homeward.reboot_for }}"

    - name: Confirm what booted
      suribench.lab.boot_once:
        state: returned
        kernel: "{{ kernel_return_release }}"
