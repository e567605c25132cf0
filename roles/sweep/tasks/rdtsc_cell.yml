---
- name: Boot the receiver and make its container or guest, where the cell asks
  ansible.builtin.import_tasks: approach.yml

- name: Time the instructions
  suribench.lab.rdtsc_time:
    engine: "{{ __sweep_trial.engine }}"
  register: __sweep_timed

- name: Keep the figures
  ansible.builtin.set_fact:
    __sweep_timings: "{{ __sweep_timings | default([]) + [__sweep_timed.found | combine({'cell': __sweep_trial.label})] }}"
