---
- name: Clear the errors of unreachable hosts, which Ansible marks anew in each play
  ansible.builtin.meta: clear_host_errors

- name: Delete the last trial's files
  suribench.lab._reset:
    side: "{{ __sweep_host.side }}"
    interfaces: "{{ __sweep_host.nics }}"
  register: __sweep_cleaned
  ignore_errors: "{{ __sweep_pair_was_lost }}"
  ignore_unreachable: "{{ __sweep_pair_was_lost }}"

- name: Leave a host that was lost
  ansible.builtin.meta: end_host
  when: __sweep_cleaned is failed or __sweep_cleaned is unreachable

- name: Put the receiver back on its own tuning
  ansible.builtin.include_role:
    name: suribench.lab.receiver
    tasks_from: tune
  when: __sweep_host.side == 'receiver'

- name: Release the host
  suribench.lab._claim: {state: released}

- name: Close the campaign, and write the tables and the report
  suribench.lab._campaign: {step: close}
  when: inventory_hostname == __sweep_present_receivers | first
