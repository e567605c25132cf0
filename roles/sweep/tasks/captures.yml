---
- name: Copy the traces to the receiver
  ansible.builtin.import_tasks: upload.yml
  vars:
    __sweep_kind: traces

- name: Install numpy, with which the passes get flows of their own
  suribench.lab.apt_packages:
    names: [python3-numpy]

- name: Write the captures
  suribench.lab.offline_captures:
    captures: "{{ __sweep_design.equipment.captures }}"
