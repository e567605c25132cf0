---
- name: Install perf
  when: ([profilers_kinds] | flatten | reject('eq', 'none') | length) > 0
  block:
    - name: Find the distribution
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution]
      when: ansible_facts.distribution is not defined

    - name: Install the distribution's packages
      ansible.builtin.include_role:
        name: suribench.lab.packages
      vars:
        packages_names: "{{ __profilers_packages }}"

    - name: Refuse a host whose perf cannot profile
      suribench.lab._perf_check:
      when: not ansible_check_mode
