---
# A search and the clock test take these same steps, with another sweep_campaign.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars: {__refuses_limit: true}

- name: Plan
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the matrix, and prepare its traces and rules
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: plan}

- name: Start the embedded lab
  ansible.builtin.import_playbook: lab_start.yml

- name: Claim
  hosts: sweep_receivers:sweep_senders
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Make sure that the hosts are safe to use and idle, and put those that are in sweep_ready
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: clear}

- name: Provision
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  strategy: ansible.builtin.free # noqa: run-once[play]
  tasks:
    - name: Run the role receiver or sender
      ansible.builtin.include_role: {name: "suribench.lab.{{ __sweep_host.side }}"}
      vars: {suricata_build_names: "{{ sweep_builds }}", suricata_build_xdp: "{{ sweep_needs_ebpf }}"}

- name: Stage
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  any_errors_fatal: true
  tasks:
    - name: Fit the cells to the hosts, copy their files and prove the cables
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: stage}
    - name: Open the results, and fetch what an earlier run left on the hosts
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: open}

- name: Measure
  hosts: sweep_ready:&sweep_receivers
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  # Under `free`, each pair goes at its own pace, but the controller works harder even while it waits.
  strategy: "ansible.builtin.{{ 'free' if groups.sweep_receivers | default([]) | length > 1 else 'linear' }}"
  tasks:
    - name: Run the trials that the campaign asks for, by the steps in roles/sweep/tasks/steps/trial.yml
      ansible.builtin.import_role: {name: suribench.lab.sweep}

- name: Overlook a lost pair, since the other pairs ran its trials
  hosts: sweep_ready
  gather_facts: false
  tasks:
    - name: Clear the errors of failed hosts
      ansible.builtin.meta: clear_host_errors

- name: Finish
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  tasks:
    - name: Put the receivers back on their own tuning, release the hosts, and write the report
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: finish}
