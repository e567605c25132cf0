---
- name: Claim the host and end what an interrupted sweep left, unless it is unsafe or in use
  suribench.lab.trial_reset:
    role: "{{ __sweep_side }}"
    interfaces: "{{ __sweep_plan.interfaces }}"
    claim: take
    take_over: "{{ sweep_take_over }}"
  environment: "{{ sweep_environment }}"
  register: __sweep_cleared
  ignore_unreachable: "{{ __sweep_plan.pairs | length > 1 }}"
  # That would count an unreachable host, even one that is ignored.
  any_errors_fatal: false

- name: Stop if a host was refused
  ansible.builtin.import_tasks: all_well.yml

- name: Find the pairs that have answered
  suribench.lab.sweep_muster:
    pairs: "{{ __sweep_plan.pairs }}"
    cleared: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__sweep_cleared'))) }}"
  register: __sweep_mustered
  run_once: true

- name: Leave out the others
  ansible.builtin.meta: end_host
  when: inventory_hostname not in __sweep_mustered.hosts

- name: Let each later task show the claim
  ansible.builtin.set_fact:
    sweep_environment: "{{ sweep_environment | combine({'SURIBENCH_RUN': __sweep_cleared.run}) }}"

# The module copy would take as long as this saves in a short sweep.
- name: Let the hosts keep the bytecode of modules
  ansible.builtin.raw: >-
    install -d -m 755 /var/lib/suribench {{ __sweep_python_path }} && cd {{ __sweep_python_path }} &&
    printf '%s\n' {{ lookup('ansible.builtin.file', 'sitecustomize.py') | quote }} > partial && mv partial sitecustomize.py
  changed_when: false
