---
- name: Enable backports
  ansible.builtin.include_role:
    name: suribench.lab.apt_backports
  when: __suricata_build_item.backports

- name: Enable the PPA
  ansible.builtin.include_tasks: ppa.yml
  when: __suricata_build_item.ppa is not none

- name: Unpack the package and install its libraries
  suribench.lab.suricata_unpack:
    package: "{{ __suricata_build_item.package }}"
    version: "{{ __suricata_build_item.version or omit }}"
    release: >-
      {{ apt_backports_release if __suricata_build_item.backports
         else 'o=' ~ __suricata_build_item.origin if __suricata_build_item.ppa else omit }}
    prefix: "{{ __suricata_build_item.prefix }}"
