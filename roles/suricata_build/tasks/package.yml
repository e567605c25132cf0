---
- name: Enable the PPA
  ansible.builtin.include_tasks: ppa.yml
  when: __suricata_build_item.ppa is not none

- name: Unpack the package and install its libraries
  suribench.lab.suricata_unpack:
    package: "{{ __suricata_build_item.package }}"
    version: "{{ __suricata_build_item.version or omit }}"
    release: "{{ 'o=' ~ __suricata_build_item.origin if __suricata_build_item.ppa else omit }}"
    prefix: "{{ __suricata_build_item.prefix }}"
  register: __suricata_build_unpacked
  when: not __suricata_build_item.backports

- name: Take the package from backports
  when: __suricata_build_item.backports or __suricata_build_unpacked.needs_backports
  block:
    - name: Enable backports
      ansible.builtin.include_role:
        name: suribench.lab.apt_backports

    - name: Unpack the package from backports and install its libraries
      suribench.lab.suricata_unpack:
        package: "{{ __suricata_build_item.package }}"
        version: "{{ __suricata_build_item.version or omit }}"
        release: "{{ apt_backports_release }}"
        prefix: "{{ __suricata_build_item.prefix }}"
