---
- name: Shuffle the trials that are due
  suribench.lab.sweep_next:
    round: "{{ __sweep_round }}"
  register: __sweep_due

# Ansible expands a whole loop of includes before it runs the first, and takes minutes over a thousand.
- name: Run them in batches
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ __sweep_due.batches }}"
  loop_control:
    loop_var: __sweep_batch
