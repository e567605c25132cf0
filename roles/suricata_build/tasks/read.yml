---
- name: Read the installed builds
  suribench.lab.suricata_info:
    builds: "{{ __suricata_build_wanted }}"
  register: __suricata_build_found
