---
- name: Refuse a word that ssh_config would misread
  ansible.builtin.fail:
    msg: The lab cannot use {{ __lab_access_odd | join(', ') }}. Write a host as a plain name, and a mirror as HOST:PORT.
  when: __lab_access_odd | length > 0
  vars:
    __lab_access_odd: >-
      {{ (__lab_access_hosts + [lab_access_user]) | reject('match', '(?a)\w[\w.-]*\Z')
         + __lab_access_mirrors | reject('match', '(?a)[\w.:*\[\]-]+:(\d+|[*])\Z') }}

- name: Install the tools that reach the lab
  suribench.lab.apt_packages:
    names: []
    for_programs: {ssh-keygen: openssh-client, socat: socat}

- name: Make the lab's private folders
  ansible.builtin.file:
    path: "{{ __lab_access_dir }}/{{ item }}"
    state: directory
    owner: "{{ lab_access_owner }}"
    mode: "{{ '0755' if item else '0700' }}"
  loop: "{{ [''] + __lab_access_hosts }}"

- name: Make the lab's keys
  ansible.builtin.command:
    argv: [ssh-keygen, -q, -t, ed25519, -N, "", -C, suribench, -f, "{{ __lab_access_dir }}/{{ item }}"]
    creates: "{{ __lab_access_dir }}/{{ item }}"
  loop: [client_key, host_key]

- name: Hand the client key to the lab's owner
  ansible.builtin.file:
    path: "{{ __lab_access_dir }}/client_key"
    owner: "{{ lab_access_owner }}"
    mode: "0600"
  when: &has_keys not ansible_check_mode or (__lab_access_dir ~ '/host_key.pub') is file

- name: Write the lab's SSH settings
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ __lab_access_dir }}/{{ item }}"
    owner: "{{ lab_access_owner }}"
    mode: "0600"
  loop: [ssh_config, known_hosts]
  when: *has_keys
