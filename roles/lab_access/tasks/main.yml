---
- name: Make the lab's private folders
  ansible.builtin.file:
    path: "{{ lab_access_dir }}/{{ item }}"
    state: directory
    owner: "{{ lab_access_owner }}"
    mode: "{{ '0755' if item else '0700' }}"
  loop: "{{ [''] + lab_access_hosts }}"

- name: Make the lab's keys
  ansible.builtin.command:
    argv: [ssh-keygen, -q, -t, ed25519, -N, "", -C, suribench, -f, "{{ lab_access_dir }}/{{ item }}"]
    creates: "{{ lab_access_dir }}/{{ item }}"
  loop: [client_key, host_key]

- name: Hand the client key to the lab's owner
  ansible.builtin.file:
    path: "{{ lab_access_dir }}/client_key"
    owner: "{{ lab_access_owner }}"
    mode: "0600"

- name: Write the lab's SSH settings
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: "{{ lab_access_dir }}/{{ item }}"
    owner: "{{ lab_access_owner }}"
    mode: "0600"
  loop: [ssh_config, known_hosts]
