---
- name: Remove the lab, one run at a time
  block:
    - name: Wait for another run's work on the lab
      suribench.lab.lab_lock: {name: vagrant, state: held}

    - name: Remove the lab
      ansible.builtin.import_tasks: remove.yml
  always:
    - name: Let other runs go on
      suribench.lab.lab_lock: {name: vagrant, state: released}
