---
- name: Claim the host, end what an interrupted sweep left, and refuse a host that runs another Suricata
  suribench.lab._claim:
    state: taken
    side: "{{ 'receiver' if 'receivers' in group_names else 'sender' }}"
    interfaces: "{{ test_interfaces }}"
    take_over: "{{ sweep_take_over | default(false) }}"
