---
- name: Refuse to run before the other stages
  ansible.builtin.fail:
    msg: >-
      The trials need the role's earlier stages, which `ansible-doc -t role suribench.lab.sweep` lists.
      To run them all, use `import_playbook: suribench.lab.sweep`.
  when: __sweep_begun is undefined

# Ansible has no `while`. So this file takes some turns and then includes itself, until turn.yml ends the role.
# It takes more each time, since Ansible expands a whole loop before its first item, and includes cannot nest for ever.
- name: Take turns
  ansible.builtin.include_tasks: turn.yml
  loop: "{{ range(__sweep_turn.ahead | default(4)) | list }}"
  loop_control:
    loop_var: __sweep_turn_number

- name: Take more turns
  ansible.builtin.include_tasks: main.yml
