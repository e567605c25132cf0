---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Say what each host can run, and compare it with what is wanted
  hosts: senders:receivers
  gather_facts: false
  become: true
  tasks:
    - name: Leave a host alone that a sweep is measuring
      suribench.lab._claim:
        state: checked
        take_over: "{{ sweep_take_over | default(false) }}"

    - name: Read the hardware
      suribench.lab._survey:
        nics: "{{ (receiver_interfaces if 'receivers' in group_names else sender_interfaces) | default(test_interfaces) }}"
        raw: "{{ save is defined }}"
      register: __check_survey

    # This comes first, since the bug may be in what follows.
    - name: Save what was read, for a bug report
      suribench.lab._check:
        step: save
        file: "{{ save }}"
        surveys: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, '__check_survey'))) }}"
      run_once: true # noqa: run-once[task]
      when: save is defined

    - name: Describe a sender
      suribench.lab._check: {step: sender, survey: "{{ __check_survey }}"}
      when: "'senders' in group_names"

    - name: Say which tunings and setups a receiver can run
      suribench.lab._check:
        step: receiver
        survey: "{{ __check_survey }}"
        tuning_profiles: "{{ tuning_profiles | default({}, true) }}"
        kernel_arguments: "{{ receiver_kernel_arguments | default([], true) }}"
        allow_reboot: "{{ allow_reboot | default(false) }}"
        mtu: "{{ test_nic_mtu | default(0, true) }}"
      when: "'receivers' in group_names"

    - name: Fail on an interface that a sweep would refuse
      ansible.builtin.fail:
        msg: "{{ __check_survey.unusable | join(' ') }}"
      when: __check_survey.unusable | length > 0

    - name: Compare a provisioned sender with what is wanted
      ansible.builtin.include_role: {name: suribench.lab.sender, tasks_from: check}
      vars:
        tuning_host: "{{ __check_survey.host }}"
      when: "'senders' in group_names and __check_survey.provisioned"

    - name: Compare a provisioned receiver with what is wanted
      ansible.builtin.include_role: {name: suribench.lab.receiver, tasks_from: check}
      vars:
        receiver_described: "{{ __check_survey.host }}"
      when: "'receivers' in group_names and __check_survey.provisioned"

    - name: Fail on a receiver that was to be tuned, and is not
      ansible.builtin.fail:
        msg: The inventory gives this host a tuning or a kernel, and it is not provisioned. Run playbooks/provision.yml.
      when:
        - "'receivers' in group_names and not __check_survey.provisioned"
        - >-
          receiver_tuning | default('none', true) != 'none'
          or receiver_kernel_arguments | default([]) is truthy
          or receiver_kernel_minimum | default('') is truthy
          or kernel_package | default('') is truthy
