---
- name: Enable backports
  ansible.builtin.include_role:
    name: suribench.lab.apt_backports
  when: __suricata_build.backports

- name: Enable the PPA
  ansible.builtin.include_tasks: ppa.yml
  when: __suricata_build.ppa is not none

- name: Unpack the package and install its libraries
  suribench.lab.suricata_unpack:
    package: "{{ __suricata_build.package }}"
    version: "{{ __suricata_build.version or omit }}"
    release: >-
      {{ apt_backports_release if __suricata_build.backports
         else 'o=' ~ __suricata_build.origin if __suricata_build.ppa else omit }}
    prefix: "{{ __suricata_build.prefix }}"
