---
- name: Describe the host
  ansible.builtin.import_tasks: describe.yml

- name: Get ethtool
  when: not __tuning_host.ethtool and not ansible_check_mode
  block:
    - name: Install ethtool
      suribench.lab.apt_packages:
        names: [ethtool]

    # Not imported: a skipped task would overwrite the first description.
    - name: Describe the host again
      ansible.builtin.include_tasks: describe.yml
      vars:
        __tuning_afresh: true

- name: Refuse a tuning that the host cannot take
  ansible.builtin.import_tasks: vet.yml

- name: Tune the host
  when: __tuning_plannable
  block:
    - name: Apply the tuning
      suribench.lab.host_tuning:
        wanted: "{{ __tuning_plan.host }}"
        mtu: "{{ tuning_mtu or omit }}"
        sends: "{{ tuning_sends }}"
        persist: "{{ tuning_persist }}"
      register: __tuning_applied

    - name: List the optional settings that this host lacks
      ansible.builtin.debug:
        msg: "{{ __tuning_lacking }}"
      when: __tuning_lacking | length > 0
      vars:
        __tuning_lacking: "{{ __tuning_plan.not_applied + __tuning_applied.not_applied }}"
