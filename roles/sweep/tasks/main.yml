---
- name: Refuse to run before the other stages
  ansible.builtin.fail:
    msg: >-
      The trials need the role's earlier stages, which `ansible-doc -t role suribench.lab.sweep` lists.
      To run them all, use `import_playbook: suribench.lab.sweep`.
  when: __sweep_scheduled is undefined

# Ansible has no `while`, and expands a whole loop before it runs the first item. So three short loops, one inside the
# other, allow more turns than any pair can need, and batch.yml leaves them when the sweep is done.
- name: Run the trials
  ansible.builtin.include_tasks: turns.yml
  loop: "{{ range(__sweep_scheduled.turns) | list }}"
  loop_control:
    loop_var: __sweep_outer_turn
