---
- name: Open the results folder, or resume in it
  suribench.lab.sweep_open:
    results: "{{ sweep_results }}"
    root: "{{ sweep_results_root }}"
    attempts: "{{ sweep_attempts }}"
  register: __sweep_opened

- name: Run the rounds
  ansible.builtin.include_tasks: round.yml
  loop: "{{ __sweep_opened.rounds }}"
  loop_control:
    loop_var: __sweep_round
