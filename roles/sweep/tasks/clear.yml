---
- name: Claim the host and end what an interrupted sweep left, unless it is unsafe or in use
  suribench.lab._claim:
    state: taken
    side: "{{ __sweep_host.side }}"
    interfaces: "{{ __sweep_host.nics }}"
    take_over: "{{ sweep_take_over }}"
  environment: "{{ sweep_environment }}"
  register: __sweep_claimed
  ignore_unreachable: "{{ __sweep_pairs | length > 1 }}"
  # any_errors_fatal would count an unreachable host, even one that is ignored.
  any_errors_fatal: false

- name: Stop if a host was refused
  ansible.builtin.import_tasks: all_well.yml

- name: Find the pairs that have answered
  suribench.lab._prepare:
    step: muster
    pairs: "{{ __sweep_pairs }}"
    claimed: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__sweep_claimed'))) }}"
  register: __sweep_mustered
  run_once: true

- name: Leave out the pairs that did not answer
  ansible.builtin.meta: end_host
  when: inventory_hostname not in __sweep_mustered.hosts

- name: Name the hosts that are ready
  ansible.builtin.group_by:
    key: sweep_ready
  changed_when: false

# The module copy would take as long as this saves in a short sweep.
- name: Let the hosts keep the bytecode of modules
  ansible.builtin.raw: >-
    install -d -m 755 /var/lib/suribench {{ __sweep_python_path }} && cd {{ __sweep_python_path }} &&
    printf '%s\n' {{ lookup('ansible.builtin.file', 'sitecustomize.py') | quote }} > partial && mv partial sitecustomize.py
  changed_when: false
