---
- name: List the cells
  suribench.lab.rdtsc_cells:
  register: __sweep_listed

- name: Time each
  ansible.builtin.include_tasks: rdtsc_cell.yml
  loop: "{{ __sweep_listed.cells }}"
  loop_control:
    loop_var: __sweep_trial
    label: "{{ __sweep_trial.label }}"

- name: Write the results
  suribench.lab.rdtsc_report:
    timings: "{{ __sweep_timings }}"
    results: "{{ sweep_results }}"
    root: "{{ sweep_results_root }}"

- name: Put the receiver back on its own kernel and tuning
  ansible.builtin.include_role:
    name: suribench.lab.receiver
    tasks_from: tune

- name: Give the hosts up
  suribench.lab.trial_reset:
    role: "{{ 'receiver' if item == inventory_hostname else 'sender' }}"
    interfaces: "{{ hostvars[item].__sweep_plan.interfaces }}"
    claim: release
  delegate_to: "{{ item }}"
  loop: "{{ __sweep_pair }}"
