---
- name: Find the sources, pins and keys of our PPAs
  ansible.builtin.find:
    paths: [/etc/apt]
    depth: 2
    recurse: true
    # deb822_repository writes names in lower case.
    patterns: (?i)suribench-LP-PPA-
    use_regex: true
  register: __suricata_build_ppas

- name: Remove them, and the sources first
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ __suricata_build_ppas.files | map(attribute='path') | sort(reverse=true) }}"
