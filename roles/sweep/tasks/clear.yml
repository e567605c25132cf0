---
- name: Refuse a test interface that is missing or in use
  suribench.lab.host_info:
    nics: ["{{ __sweep_interface }}"]
  register: __sweep_found

- name: Claim the host for this sweep
  suribench.lab.sweep_claim:
    machine_id: "{{ __sweep_found.host.machine_id }}-{{ inventory_hostname }}"
    cache: "{{ sweep_cache }}"

- name: End what an interrupted sweep left, and refuse to run beside another Suricata
  suribench.lab.trial_reset:
    role: "{{ __sweep_side }}"
    interfaces: ["{{ __sweep_interface }}"]
