---
# A receiver also comes here in mid-run, when the campaign has added cells.
- name: Describe the hosts as they were provisioned
  when: __sweep_turn is undefined
  block:
    - name: Stop if provisioning failed anywhere
      ansible.builtin.import_tasks: all_well.yml

    - name: Describe the host
      suribench.lab.host_info:
        nics: "{{ __sweep_host.nics }}"
      register: __sweep_description

    - name: Keep the description, which a skipped task would replace
      ansible.builtin.set_fact:
        __sweep_described: "{{ __sweep_description }}"

    - name: Describe the receiver under the matrix's other kernels
      ansible.builtin.include_tasks: survey.yml
      when: __sweep_host.side == 'receiver' and __sweep_kernels | length > 0

- name: Stage the cells for the receiver's pair
  when: __sweep_host.side == 'receiver'
  block:
    - name: Fit each cell to the hosts, and render its configuration
      suribench.lab._prepare:
        step: design
        template: "{{ role_path }}/templates/suricata.yaml.j2"
        senders: "{{ __sweep_host.pair[1:] }}"
        facts: "{{ dict(__sweep_host.pair | zip(__sweep_host.pair | map('extract', hostvars, ['__sweep_described', 'host']))) }}"
        builds: "{{ suricata_build_facts }}"
        tuning_profiles: "{{ tuning_profiles | default({}, true) }}"
        kernel_arguments: "{{ receiver_kernel_arguments | default([], true) }}"
        nics_by_kernel: "{{ __sweep_nics_by_kernel | default({}) }}"
        allow_reboot: "{{ allow_reboot | default(false) }}"
        shared_machine: "{{ shared_machine | default(false) }}"
      register: __sweep_design

    - name: List the rules and traces that each host lacks, if it has room for them
      suribench.lab._missing_files:
        sizes: "{{ item.sizes }}"
        folder: "{{ item.folder }}"
        log_bytes: "{{ item.log_bytes }}"
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_design.uploads | default([]) }}"
      register: __sweep_listed

    - name: Copy the missing rules and traces
      ansible.builtin.copy:
        src: "{{ item.1 }}"
        dest: "{{ item.0.item.folder }}/"
        mode: "0600"
      delegate_to: "{{ item.0.item.host }}"
      loop: "{{ __sweep_listed.results | default([]) | subelements('missing') }}"

    - name: Let Suricata test the configurations and the rules
      suribench.lab._engine_test:
        configs: "{{ __sweep_design.configs }}"
        tests: "{{ __sweep_design.tests }}"
        lookups: "{{ __sweep_design.lookups }}"
      register: __sweep_tested

    - name: Refuse what Suricata did not accept
      suribench.lab._prepare:
        step: vet
        tests: "{{ __sweep_tested.tests }}"
        found: "{{ __sweep_tested.found }}"

    - name: Install the runtimes, generators and profilers that the cells need
      ansible.builtin.include_tasks: equip.yml
      when: '[__sweep_design.packages, __sweep_design.profiles, __sweep_design.images] is any'

    - name: Prove with a few frames that each cable leads to the receiver
      suribench.lab._cable_test:
        step: "{{ item.step }}"
        interface: "{{ item.interface }}"
        peer: "{{ item.peer }}"
        nonce: "{{ item.nonce }}"
        mtu: "{{ item.mtu }}"
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_design.cable_tests | default([]) }}"
      loop_control:
        label: "{{ item.step }}"
        break_when: __sweep_cable is failed
      register: __sweep_cable
