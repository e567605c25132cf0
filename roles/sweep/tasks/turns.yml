---
- name: Take turns
  ansible.builtin.include_tasks: batches.yml
  loop: "{{ range(__sweep_scheduled.turns) | list }}"
  loop_control:
    loop_var: __sweep_middle_turn
