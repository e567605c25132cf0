---
- name: Choose the next probe from those so far
  suribench.lab.search_next:
    cell: "{{ __sweep_searched.cell }}"
    repetition: "{{ __sweep_searched.repetition }}"
  register: __sweep_step

- name: Run it, unless the search is over
  when: __sweep_step.trial is defined
  vars:
    __sweep_trial: "{{ __sweep_step.trial }}"
    __sweep_is_warm: "{{ __sweep_step.trial.probe.kind != 'ceiling' }}"
  block:
    - name: Run the probe, or the trial that confirms the answer
      ansible.builtin.include_tasks:
        file: "{{ 'trial' if __sweep_trial.probe.kind == 'confirmation' else 'probe' }}.yml"

# Ansible has no `while`. Outside the block, whose condition the included tasks would inherit.
- name: Take the next step
  ansible.builtin.include_tasks: search_step.yml
  when: __sweep_step.trial is defined
