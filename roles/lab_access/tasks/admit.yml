---
- name: Add the lab's account
  ansible.builtin.command:
    argv: [chroot, "{{ __lab_access_root }}", /usr/sbin/useradd, --create-home, --shell=/bin/bash, "--password=*", "{{ lab_access_user }}"]
    creates: "{{ __lab_access_root }}/home/{{ lab_access_user }}"

- name: Install the lab's host key
  ansible.builtin.copy:
    src: "{{ __lab_access_dir }}/host_key"
    remote_src: true
    dest: "{{ __lab_access_root }}/etc/ssh/lab_host_key"
    mode: "0600"

- name: Configure sshd, sudo and apt
  ansible.builtin.copy:
    dest: "{{ __lab_access_root }}/etc/{{ item.key }}"
    content: "{{ item.value }}\n"
    mode: "0644"
  loop: "{{ __lab_access_files | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  vars:
    __lab_access_files:
      ssh/lab_authorized_keys: "{{ lookup('ansible.builtin.file', __lab_access_dir ~ '/client_key.pub') }}"
      ssh/sshd_config.d/lab.conf: |-
        HostKey /etc/ssh/lab_host_key
        AuthorizedKeysFile /etc/ssh/lab_authorized_keys
        PasswordAuthentication no
      sudoers.d/lab: |-
        Defaults !fqdn
        {{ lab_access_user }} ALL=(ALL) NOPASSWD: ALL
      apt/apt.conf.d/90lab-proxy: |-
        Acquire::http::Proxy "{{ __lab_access_apt_proxy }}";
        Acquire::https::Proxy "{{ __lab_access_apt_proxy }}";
