---
__embedded_lab_dir: /var/lib/suribench-labs/{{ embedded_lab_name }}
__embedded_lab_access: "{{ __embedded_lab_dir }}/access"
__embedded_lab_exemption: /etc/needrestart/conf.d/suribench-lab-{{ embedded_lab_name }}.conf
__embedded_lab_receivers: "{{ embedded_lab_cables | map(attribute='receiver') | unique }}"
__embedded_lab_hosts: "{{ __embedded_lab_receivers + embedded_lab_cables | map(attribute='sender') | unique }}"
# Of the management interface. Each pair is a network of its own.
__embedded_lab_address: 198.18.255.{{ 1 if __embedded_lab_host in __embedded_lab_receivers else 2 }}

__embedded_lab_interfaces: "{{ embedded_lab_cables | map(attribute='source') + embedded_lab_cables | map(attribute='target') }}"
# A container's name is suribench-LAB-HOST, in at most 64 characters.
__embedded_lab_longest_host: "{{ 53 - embedded_lab_name | string | length }}"
__embedded_lab_faults: "{{ __embedded_lab_rules | rejectattr('kept') | map(attribute='rule') }}"
__embedded_lab_rules:
  - rule: embedded_lab_name must be 1 to 24 letters, digits or dashes, and not vagrant.
    kept: '{{ embedded_lab_name is match("[A-Za-z0-9-]{1,24}\Z") and embedded_lab_name != "vagrant" }}'
  - rule: In this embedded lab, a host's name must be 1 to {{ __embedded_lab_longest_host }} letters, digits, dots or dashes.
    kept: >-
      {{ __embedded_lab_hosts | map('string') | map('length') | max <= __embedded_lab_longest_host
         and __embedded_lab_hosts | reject('match', '[A-Za-z0-9][A-Za-z0-9.-]*\Z') | length == 0 }}
  - rule: In an embedded lab, a test interface's name must be 1 to 15 letters, digits, dots, dashes or underscores.
    kept: '{{ __embedded_lab_interfaces | reject("match", "[A-Za-z0-9][A-Za-z0-9._-]{0,14}\Z") | length == 0 }}'
