---
- name: Describe the host
  ansible.builtin.import_tasks: describe.yml

- name: Get a kernel that can do the profile's XDP
  when:
    - __receiver_oldest_kernel | length > 0
    - __receiver_host.kernel | regex_search('\d+\.\d+') is version(__receiver_oldest_kernel, '<')
  block:
    - name: Boot a newer kernel
      ansible.builtin.include_tasks: kernel.yml

    - name: Describe the host again
      ansible.builtin.include_tasks: describe.yml

- name: Apply the tuning profile
  ansible.builtin.import_role:
    name: suribench.lab.tuning
  vars:
    tuning_nics: "{{ receiver_interfaces }}"
    tuning_profile: "{{ receiver_tuning }}"
    tuning_mtu: "{{ test_nic_mtu | default(none) }}"

- name: Boot the profile's kernel arguments
  ansible.builtin.import_tasks: kernel.yml
