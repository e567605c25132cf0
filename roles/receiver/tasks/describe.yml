---
- name: Describe the host
  suribench.lab.host_info:
    nics: "{{ receiver_interfaces }}"
  register: __receiver_described
