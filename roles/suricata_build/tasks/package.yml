---
- name: Unpack the package and install its libraries
  suribench.lab.suricata_unpack:
    package: "{{ __suricata_build.package }}"
    version: "{{ __suricata_build.version or omit }}"
    prefix: "{{ __suricata_build.prefix }}"
