---
- name: Read how the lab was started, if every guest still runs
  ansible.builtin.shell:
    cmd: >-
      [ "$({{ __vagrant_lab_container }} run virsh list --name --state-running)" ] &&
      [ -z "$({{ __vagrant_lab_container }} run virsh list --name --inactive)" ] &&
      cat {{ __vagrant_lab_dir }}/order.json
  register: __vagrant_lab_started
  check_mode: false
  changed_when: false
  failed_when: false

- name: Refuse to replace a running lab with a different one
  ansible.builtin.fail:
    msg: >-
      The Vagrant lab is running with another box or size than you now ask for
      (its box: {{ (__vagrant_lab_started.stdout | from_json).box or 'the local Debian one' }}).
      Run `make vagrant-down` first, which deletes its guests.
  when: __vagrant_lab_started.rc == 0 and __vagrant_lab_started.stdout | from_json != __vagrant_lab_order

- name: Build and boot the lab
  ansible.builtin.include_tasks: up.yml
  when: __vagrant_lab_started.rc != 0

- name: Let apt in the guests reach its mirrors
  ansible.builtin.import_tasks: mirrors.yml
