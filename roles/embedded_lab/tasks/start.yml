---
- name: Refuse check mode without a lab
  ansible.builtin.fail:
    msg: The embedded lab is down, and check mode starts nothing. Run playbooks/lab_up.yml first.
  when: ansible_check_mode

- name: Start the lab, one run at a time
  block:
    - name: Wait for another run's work on the lab
      suribench.lab.lab_lock: {name: "{{ embedded_lab_name }}", state: held}

    - name: Refuse another user's lab
      ansible.builtin.include_role:
        name: suribench.lab.lab_access
        tasks_from: check
      vars:
        lab_access_dir: "{{ __embedded_lab_access }}"
        lab_access_remedy: Start one of your own with -e embedded_lab_name=NAME, or remove this one with playbooks/lab_down.yml.

    - name: See whether that run has started it
      ansible.builtin.import_tasks: ask.yml

    - name: Build and boot the lab
      ansible.builtin.include_tasks: up.yml
      when: __embedded_lab_answer.rc != 0
  always:
    - name: Let other runs go on
      suribench.lab.lab_lock: {name: "{{ embedded_lab_name }}", state: released}
