---
- name: Check the matrix, provision the hosts, stage the cells and prove the cables
  ansible.builtin.import_playbook: prepare.yml

- name: Open the results, and share the repetitions out among the pairs
  hosts: sweep_ready:&sweep_receivers
  gather_facts: false
  tasks:
    - name: Open the results
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: open}

- name: Measure, each pair at its own pace
  hosts: sweep_ready:&sweep_receivers
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  # Linear for one pair, free for several, or Mitogen's. The default is for a check of the syntax.
  strategy: "{{ hostvars.localhost.__sweep_plan.strategy | default('ansible.builtin.free') }}"
  tasks:
    - name: Run the trials
      ansible.builtin.import_role: {name: suribench.lab.sweep}

- name: Forgive the loss of a pair, since the others ran its trials
  hosts: sweep_ready
  gather_facts: false
  tasks:
    - name: Forgive failed hosts
      ansible.builtin.meta: clear_host_errors

- name: Finish
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  tasks:
    - name: Forgive unreachable hosts, which Ansible marks anew in each play
      ansible.builtin.meta: clear_host_errors

    - name: Put the receivers back on their own tuning, and summarize
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: finish}
