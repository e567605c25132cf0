---
- name: Add Debian's backports
  ansible.builtin.include_role:
    name: suribench.lab.apt_backports
  when: __kernel_compared.needs_backports

- name: Prepare the next boot
  suribench.lab.kernel_boot:
    minimum: "{{ kernel_minimum }}"
    package: "{{ kernel_package }}"
    arguments: "{{ kernel_arguments }}"
  register: __kernel_prepared

- name: Boot the new kernel and arguments
  when: __kernel_prepared.reboot_for | length > 0 and not ansible_check_mode
  block:
    - name: Reboot
      ansible.builtin.import_tasks: reboot.yml
      vars:
        __kernel_reasons: "{{ __kernel_prepared.reboot_for }}"

    - name: Read what booted
      ansible.builtin.import_tasks: compare.yml

    - name: Confirm what booted
      ansible.builtin.import_tasks: confirm.yml
      vars:
        __kernel_drift: "{{ __kernel_compared.drift }}"
