---
- name: Shuffle the trials that are due
  suribench.lab.sweep_next:
    round: "{{ __sweep_round }}"
  register: __sweep_due

- name: Run the trials
  ansible.builtin.include_tasks: trial.yml
  loop: "{{ __sweep_due.trials }}"
  loop_control:
    loop_var: __sweep_trial
    label: "{{ __sweep_trial.id }}"
