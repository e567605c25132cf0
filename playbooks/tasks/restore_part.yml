---
- name: Restore one part of the host
  block:
    - name: Undo our changes to {{ __restore_part.what }}
      ansible.builtin.include_role:
        name: suribench.lab.{{ __restore_part.role }}
        tasks_from: restore
        # This keeps a failure off the screen until the list at the end.
        apply: {tags: [follows_an_error]}
  rescue:
    - name: Note what is left, and go on
      ansible.builtin.set_fact:
        __restore_left: "{{ __restore_left | default([]) + (ansible_failed_result.not_restored | default([__whole], true)) }}"
      vars:
        __failures: "{{ ansible_failed_result.results | default([ansible_failed_result]) | select('failed') }}"
        __whole: "{{ __restore_part.what }}: {{ __failures | map(attribute='msg') | join('; ') }}"
