---
- name: Start the lab, one run at a time
  block:
    - name: Wait for another run's work on the lab
      suribench.lab.lab_lock: {name: vagrant, state: held}

    - name: Refuse another user's lab
      ansible.builtin.include_role:
        name: suribench.lab.lab_access
        tasks_from: check
      vars:
        lab_access_dir: "{{ __vagrant_lab_access }}"
        lab_access_remedy: Once that user has finished, remove it with `make vagrant-down`.

    - name: Start the lab, unless it runs
      ansible.builtin.import_tasks: start.yml
  always:
    - name: Let other runs go on
      suribench.lab.lab_lock: {name: vagrant, state: released}
