---
- name: Read the installed builds
  suribench.lab.suricata_info:
    builds: "{{ __suricata_build_wanted }}"
    filters: "{{ __suricata_build_filters }}"
    xdp: "{{ suricata_build_xdp }}"
  register: __suricata_build_found
