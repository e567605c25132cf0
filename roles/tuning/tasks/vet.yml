---
- name: Refuse a tuning that the host cannot take
  ansible.builtin.fail:
    msg: "{{ __tuning_refusal }}"
  when: __tuning_plannable and __tuning_refusal | length > 0
