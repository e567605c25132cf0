---
- name: Install missing packages
  suribench.lab.apt_packages:
    names: "{{ packages_names }}"
    release: "{{ packages_release or omit }}"
  when: packages_names | length > 0
