---
- name: Read the kernel
  ansible.builtin.import_tasks: compare.yml

- name: Show wanted against actual
  ansible.builtin.debug:
    msg: "{{ __kernel_compared.report }}"
  when: __kernel_compared.report | length > 0

- name: Fail on drift
  ansible.builtin.fail:
    msg: "The kernel is not as wanted ({{ __kernel_compared.drift | join('; ') }}). Run playbooks/provision.yml to mend that."
  when: __kernel_compared.drift | length > 0
