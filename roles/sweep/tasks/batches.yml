---
- name: Run batches
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ range(__sweep_scheduled.turns) | list }}"
  loop_control:
    loop_var: __sweep_inner_turn
