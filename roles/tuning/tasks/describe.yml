---
- name: Describe the host
  suribench.lab.host_info:
    nics: "{{ tuning_nics }}"
  register: __tuning_described
  when: tuning_host | length == 0 or __tuning_afresh is defined
