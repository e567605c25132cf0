---
- name: Stop if provisioning failed anywhere
  ansible.builtin.import_tasks: all_well.yml

- name: Describe the provisioned hosts
  suribench.lab.host_info:
    nics: "{{ __sweep_plan.interfaces }}"
  register: __sweep_described

- name: Fit each cell to the hosts and render its configuration
  suribench.lab.sweep_design:
    template: suricata.yaml.j2
    receiver: "{{ inventory_hostname }}"
    sender: "{{ __sweep_plan.sender }}"
    more_senders: "{{ __sweep_plan.senders[1:] }}"
    facts: "{{ __sweep_facts }}"
    builds: "{{ suricata_build_facts }}"
    tuning_profiles: "{{ tuning_profiles | default({}) }}"
    kernel_arguments: "{{ receiver_kernel_arguments | default([]) }}"
    allow_reboot: "{{ allow_reboot | default(false) }}"
    shared_machine: "{{ shared_machine | default(false) }}"
  register: __sweep_design
  when: __sweep_side == 'receiver'

- name: Copy rules to the receiver and traces to the sender
  ansible.builtin.import_tasks: upload.yml
  vars:
    __sweep_kind: "{{ 'rules' if __sweep_side == 'receiver' else 'traces' }}"

- name: Let Suricata test the configurations and the rules
  suribench.lab.engine_stage:
    configs: "{{ __sweep_design.configs }}"
    tests: "{{ __sweep_design.tests }}"
    lookups: "{{ __sweep_design.lookups }}"
  register: __sweep_tested
  when: __sweep_side == 'receiver'

- name: Accept the tests
  suribench.lab.sweep_vet:
    tests: "{{ __sweep_tested.tests }}"
    found: "{{ __sweep_tested.found }}"
  when: __sweep_side == 'receiver'

- name: Equip the hosts for the matrix's setups, generators and profiles
  ansible.builtin.import_tasks: equip.yml

- name: Prove that the cables lead to the receiver
  ansible.builtin.import_tasks: cables.yml
  when: __sweep_side == 'receiver' and __sweep_plan.needs.cables
