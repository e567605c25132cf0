---
- name: Enable backports from the host's own mirror
  suribench.lab.apt_backports:
  register: __apt_backports_enabled

- name: Publish the release's name
  ansible.builtin.set_fact:
    apt_backports_release: "{{ __apt_backports_enabled.release }}"
