---
- name: Provision the hosts, and make the setups' images
  ansible.builtin.import_playbook: prepare.yml
  vars:
    sweep_matrix: "{{ matrix | default('rdtsc') }}"

- name: Time cpuid and rdtsc in each setup
  hosts: sweep_ready:&sweep_receivers
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  tasks:
    - name: Time them
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: rdtsc}
