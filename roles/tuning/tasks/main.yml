---
- name: Plan for this host
  ansible.builtin.import_tasks: plan.yml

- name: Tune the host
  when: __tuning_plannable
  block:
    - name: Apply the profile
      suribench.lab.host_tuning:
        wanted: "{{ __tuning_plan.host }}"
        mtu: "{{ tuning_mtu or omit }}"
        persist: "{{ tuning_persist }}"
      register: __tuning_applied

    - name: List the optional settings that this host lacks
      ansible.builtin.debug:
        msg: "{{ __tuning_lacking }}"
      when: __tuning_lacking | length > 0
      vars:
        __tuning_lacking: "{{ __tuning_plan.not_applied + __tuning_applied.not_applied }}"
