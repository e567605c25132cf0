---
- name: Read the kernel
  ansible.builtin.import_tasks: compare.yml

- name: Change the kernel
  ansible.builtin.include_tasks: change.yml
  when: __kernel_compared.drift | length > 0
