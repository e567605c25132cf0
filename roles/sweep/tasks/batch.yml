---
- name: Take the next few trials
  suribench.lab.sweep_batch:
    batch: "{{ __sweep_batch }}"
  register: __sweep_taken

- name: Run the trials
  ansible.builtin.include_tasks: trial.yml
  loop: "{{ __sweep_taken.trials }}"
  loop_control:
    loop_var: __sweep_trial
    label: "{{ __sweep_trial.id }}"
