---
- name: Open the results folder, or resume in it
  suribench.lab.search_open:
    results: "{{ sweep_results }}"
    root: "{{ sweep_results_root }}"
    take_over: "{{ sweep_take_over }}"
    attempts: "{{ sweep_attempts }}"
    busy_timeout_s: "{{ sweep_busy_timeout_s }}"
    sender_cpus: "{{ sweep_sender_cpus }}"
  register: __sweep_opened

- name: Search each cell
  ansible.builtin.include_tasks: search_step.yml
  loop: "{{ __sweep_opened.searches }}"
  loop_control:
    loop_var: __sweep_searched
