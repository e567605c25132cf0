---
# All that comes before the first trial of a sweep or a search. The hosts that are ready form the group sweep_ready.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Refuse --limit, which would skip the plan or one of the pair
  hosts: all:localhost
  gather_facts: false
  tasks:
    - name: Refuse --limit
      ansible.builtin.fail:
        msg: A sweep takes no --limit. Choose its receivers with -e sweep_receiver=NAME.
      when: ansible_limit is defined and inventory_hostname == ansible_play_hosts_all[0]
      any_errors_fatal: true

- name: Check the matrix and plan the sweep
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Plan
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: plan}

- name: Start the embedded lab
  ansible.builtin.import_playbook: lab_start.yml

- name: Clear the hosts
  hosts: sweep_receivers:sweep_senders
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Make sure that the hosts are safe to use, and idle
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: clear}

    - name: Name the hosts that are ready
      ansible.builtin.group_by:
        key: sweep_ready
      changed_when: false

- name: Provision the hosts, none waiting for another
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  strategy: ansible.builtin.free # noqa: run-once[play]
  tasks:
    - name: Provision the sender
      ansible.builtin.include_role: {name: suribench.lab.sender}
      when: "'sweep_senders' in group_names"

    - name: Provision the receiver
      ansible.builtin.include_role: {name: suribench.lab.receiver}
      vars:
        suricata_build_names: "{{ sweep_builds }}"
        suricata_build_xdp: "{{ sweep_needs_ebpf }}"
      when: "'sweep_receivers' in group_names"

- name: Stage the cells
  hosts: sweep_ready
  gather_facts: false
  become: true
  environment: "{{ sweep_environment }}"
  any_errors_fatal: true
  tasks:
    - name: Stage configurations, rules and traces, and prove the cable
      ansible.builtin.import_role: {name: suribench.lab.sweep, tasks_from: stage}
