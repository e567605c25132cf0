---
- name: Refuse check mode
  ansible.builtin.fail:
    msg: A sweep has no check mode, since it measures. Use playbooks/provision.yml --check, or playbooks/check.yml.
  when: ansible_check_mode

- name: Refuse a value that Ansible has cut at a space
  ansible.builtin.fail:
    msg: >-
      A value after -e was cut at a space, before '{{ _raw_params }}'.
      Give it as JSON: -e '{"results": "my results"}'.
  when: _raw_params is defined

- name: Refuse a value that Ansible takes for a template, and that would fall back to the default
  ansible.builtin.fail:
    msg: >-
      Ansible takes the value of {{ item }} for a template, and it names a variable that is not defined.
      If the braces are text, write -e '{ {{- item }}: !unsafe "THE PATH"}'.
  loop: "{{ query('ansible.builtin.varnames', '^(matrix|results)$') }}"
  when: lookup('ansible.builtin.vars', item) is undefined

- name: Read the matrix, and choose the pairs
  suribench.lab._prepare:
    step: read
    campaign: "{{ sweep_campaign }}"
    matrix: "{{ sweep_matrix }}"
    results: "{{ sweep_results }}"
    receivers: "{{ sweep_receiver }}"
  register: __sweep_read

- name: Get rules from suricata-update, if the matrix asks for that
  when: __sweep_read.update_settings is defined
  block:
    - name: Take the receiver's settings for suricata-update
      ansible.builtin.set_fact: # noqa: var-naming[no-jinja]
        "{{ item.key }}": "{{ item.value }}"
      loop: "{{ __sweep_read.update_settings | dict2items }}"

    - name: Run suricata-update
      ansible.builtin.include_role:
        name: suribench.lab.suricata_update

- name: Prepare the traces and the rules
  suribench.lab._prepare:
    step: plan
    campaign: "{{ sweep_campaign }}"
    pairs: "{{ __sweep_read.pairs }}"
    cache: "{{ sweep_cache }}"
    updated_rules: "{{ suricata_update_rules | default('') }}"
  register: __sweep_plan

- name: Name the sweep's hosts
  ansible.builtin.add_host:
    name: "{{ item.name }}"
    groups: sweep_{{ item.side }}s
    sweep_builds: "{{ __sweep_plan.builds }}"
    sweep_needs_ebpf: "{{ __sweep_plan.needs_ebpf }}"
    sweep_environment: {PYTHONPATH: "{{ __sweep_python_path }}", SURIBENCH_RUN: "{{ __sweep_plan.run }}"}
    __sweep_host: "{{ item }}"
    __sweep_kernels: "{{ __sweep_plan.kernels }}"
    __sweep_pairs: "{{ __sweep_plan.pairs }}"
  loop: "{{ __sweep_plan.hosts }}"
  changed_when: false
