---
- name: Describe the host
  ansible.builtin.import_tasks: describe.yml
  when: receiver_described | length == 0

# Drift of the NICs must not hide drift of the kernel.
- name: Compare the host with its tuning
  block:
    - name: Compare the NICs, IRQs and CPUs
      ansible.builtin.import_role:
        name: suribench.lab.tuning
        tasks_from: check
      vars:
        tuning_nics: "{{ receiver_interfaces }}"
        tuning_host: "{{ __receiver_host }}"
        tuning_profile: "{{ receiver_tuning }}"
        tuning_mtu: "{{ test_nic_mtu | default(none) }}"
  always:
    - name: Compare the kernel
      ansible.builtin.import_tasks: kernel.yml
      vars:
        __receiver_kernel_tasks: check
