---
- name: Describe the host
  ansible.builtin.import_tasks: describe.yml

- name: Refuse a tuning that the host cannot take
  ansible.builtin.import_tasks: vet.yml

- name: Compare the host with the tuning
  suribench.lab.host_tuning:
    state: checked
    wanted: "{{ __tuning_plan.host }}"
    mtu: "{{ tuning_mtu or omit }}"
    sends: "{{ tuning_sends }}"
    persist: "{{ tuning_persist }}"
  register: __tuning_checked

- name: Show wanted against actual
  ansible.builtin.debug:
    msg: "{{ __tuning_checked.report }}"

- name: Fail on drift
  ansible.builtin.fail:
    msg: >-
      Not as tuning {{ tuning_profile }} wants: {{ __tuning_checked.drift | map(attribute='setting') | join(', ') }}.
      Run playbooks/provision.yml to mend that.
  when: __tuning_checked.drift | length > 0
