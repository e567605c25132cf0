---
- name: Have GRUB boot the kernel and arguments once
  suribench.lab.boot_once:
    kernel: "{{ kernel_once_release }}"
    arguments: "{{ kernel_once_arguments }}"
    home: "{{ kernel_once_home }}"
    afresh: "{{ kernel_once_afresh }}"
  register: __kernel_once

- name: Boot the prepared entry
  when: __kernel_once.reboot_for | length > 0
  block:
    - name: Reboot
      ansible.builtin.import_tasks: reboot.yml
      vars:
        __kernel_reasons: "{{ __kernel_once.reboot_for }}"

    - name: Go on only with the right boot
      block:
        - name: Confirm what booted
          suribench.lab.boot_once:
            state: confirmed
            kernel: "{{ kernel_once_release }}"
            arguments: "{{ kernel_once_arguments }}"
            home: "{{ kernel_once_home }}"
      rescue:
        # A failed boot ends on GRUB's default, which need not be the kernel that the host ran.
        - name: Boot the host's own kernel and arguments
          ansible.builtin.include_tasks: return.yml
          vars:
            kernel_return_release: "{{ kernel_once_home.kernel }}"

        - name: Report the failed boot
          ansible.builtin.fail:
            msg: "{{ ansible_failed_result.msg }}"
