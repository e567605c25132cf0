---
- name: Delete the last trial's files
  suribench.lab.trial_reset:
    role: "{{ __sweep_side }}"
    interfaces: "{{ __sweep_plan.interfaces }}"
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
  when: __sweep_side == 'receiver'

- name: Give the host up
  suribench.lab.trial_reset:
    role: "{{ __sweep_side }}"
    interfaces: "{{ __sweep_plan.interfaces }}"
    claim: release

- name: Summarize the trials
  suribench.lab.sweep_close:
  when: inventory_hostname == __sweep_present_receivers | first
