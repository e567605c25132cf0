---
- name: Describe the host
  ansible.builtin.import_tasks: describe.yml

- name: Leave a boot that a sweep asked for
  ansible.builtin.import_tasks: home.yml

- name: Get a kernel that can do what the tuning asks
  when: __receiver_needs_kernel_first
  block:
    - name: Boot a newer kernel
      ansible.builtin.include_tasks: kernel.yml

    - name: Describe the host again
      ansible.builtin.include_tasks: describe.yml

- name: Apply the tuning
  ansible.builtin.import_role:
    name: suribench.lab.tuning
  vars:
    tuning_nics: "{{ receiver_interfaces }}"
    tuning_host: "{{ __receiver_host }}"
    tuning_profile: "{{ receiver_tuning }}"
    tuning_mtu: "{{ test_nic_mtu | default(none) }}"
  # Check mode has booted no new kernel to plan for.
  when: not (ansible_check_mode and __receiver_needs_kernel_first)

- name: Boot the tuning's kernel arguments
  ansible.builtin.import_tasks: kernel.yml
