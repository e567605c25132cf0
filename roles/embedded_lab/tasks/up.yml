---
- name: Install the container tools
  ansible.builtin.include_role:
    name: suribench.lab.packages
  vars:
    packages_names: [systemd-container, iproute2]

- name: Get the hosts' image
  ansible.builtin.include_role:
    name: suribench.lab.lab_image

- name: End what is left of an earlier start
  ansible.builtin.import_tasks: stop.yml

- name: Make the lab's folders
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    mode: "{{ item.mode }}"
  loop:
    - {path: "{{ __embedded_lab_dir }}", mode: "0755"}
    - {path: "{{ __embedded_lab_dir }}/hosts", mode: "0700"}

- name: Make the lab's keys
  ansible.builtin.include_role:
    name: suribench.lab.lab_access
  vars:
    lab_access_dir: "{{ __embedded_lab_access }}"
    lab_access_hosts: "{{ __embedded_lab_hosts }}"
    lab_access_mirrors: "{{ lab_image_mirror_addresses }}"

- name: List the hosts that an earlier start has made
  ansible.builtin.find:
    paths: "{{ __embedded_lab_dir }}/hosts"
    file_type: directory
  register: __embedded_lab_made

- name: Make each other host's file system
  ansible.builtin.include_tasks: host.yml
  loop: "{{ __embedded_lab_hosts | reject('in', __embedded_lab_made.files | map(attribute='path') | map('basename')) }}"
  loop_control:
    loop_var: __embedded_lab_host
  vars:
    __embedded_lab_root: "{{ __embedded_lab_dir }}/hosts/{{ __embedded_lab_host }}.partial"

- name: Keep needrestart from restarting the hosts, which would cut their cables
  ansible.builtin.copy:
    dest: "{{ __embedded_lab_exemption }}"
    content: |
      $nrconf{override_rc}{qr(^suribench-{{ embedded_lab_name }}-)} = 0;
    mode: "0644"
  when: __embedded_lab_exemption | dirname is directory

- name: Boot the hosts
  suribench.lab.lab_container:
    name: "{{ embedded_lab_name }}-{{ item }}"
    hostname: "{{ item }}"
    root: "{{ __embedded_lab_dir }}/hosts/{{ item }}"
    bind: "{{ __embedded_lab_access }}/{{ item }}:/run/lab"
    state: started
  loop: "{{ __embedded_lab_hosts }}"
  register: __embedded_lab_booted

- name: Lay the cables
  ansible.builtin.command:
    argv: [nsenter, --target, "{{ __embedded_lab_pids[item] }}", --net, ip, -batch, "-"]
    stdin: "{{ lookup('ansible.builtin.template', 'network.ip.j2') }}"
  loop: "{{ __embedded_lab_hosts }}"
  vars:
    __embedded_lab_host: "{{ item }}"
    __embedded_lab_pids: "{{ __embedded_lab_booted.results | items2dict(key_name='item', value_name='pid') }}"
  changed_when: true

- name: Wait for the hosts to answer
  ansible.builtin.command:
    argv: [ssh, -F, "{{ __embedded_lab_access }}/ssh_config", -oClearAllForwardings=yes, "{{ item }}", "true"]
  become: false
  loop: "{{ __embedded_lab_hosts }}"
  register: __embedded_lab_login
  until: __embedded_lab_login.rc == 0
  retries: 60
  delay: 1
  changed_when: false
