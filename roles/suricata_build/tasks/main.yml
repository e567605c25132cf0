---
- name: Look for the builds
  ansible.builtin.import_tasks: read.yml

- name: Install the builds that are missing
  ansible.builtin.include_tasks: install.yml
  loop: >-
    {{ __suricata_build_wanted | selectattr('name', 'in', __suricata_build_found.missing) | unique(attribute='prefix') }}
  loop_control:
    loop_var: __suricata_build_item
    label: "{{ __suricata_build_item.name }}"

- name: Supply the eBPF filters
  ansible.builtin.include_tasks: filters.yml
  when: __suricata_build_found.filters_missing

- name: Publish the builds' facts
  ansible.builtin.set_fact:
    suricata_build_facts: "{{ __suricata_build_found.builds }}"
