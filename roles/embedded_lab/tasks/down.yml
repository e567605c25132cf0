---
- name: Check the names
  ansible.builtin.import_tasks: names.yml

- name: Remove the lab, one run at a time
  become: true
  block:
    - name: Wait for another run's work on the lab
      suribench.lab.lab_lock: {name: "{{ embedded_lab_name }}", state: held}

    - name: End the hosts
      ansible.builtin.import_tasks: stop.yml

    - name: Delete the hosts' files and the lab's keys
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: ["{{ __embedded_lab_dir }}", "{{ __embedded_lab_exemption }}"]
  always:
    - name: Let other runs go on
      suribench.lab.lab_lock: {name: "{{ embedded_lab_name }}", state: released}
