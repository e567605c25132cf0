---
- name: Copy the image
  ansible.builtin.shell:
    cmd: rm -rf {{ __embedded_lab_root }} && cp --archive --reflink=auto {{ lab_image_root | quote }} {{ __embedded_lab_root }}
  changed_when: true

- name: Let the lab's keys in
  ansible.builtin.include_role:
    name: suribench.lab.lab_access
    tasks_from: admit
  vars:
    lab_access_dir: "{{ __embedded_lab_access }}"
    lab_access_root: "{{ __embedded_lab_root }}"
    lab_access_mirrors: "{{ lab_image_mirror_addresses }}"

- name: Name the host and lead its SSH socket to sshd
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ __embedded_lab_root }}/etc/{{ item }}"
    mode: "0644"
  loop: [hostname, hosts, systemd/system/lab-ssh.socket, systemd/system/lab-ssh.service]

- name: Open the SSH socket at boot
  ansible.builtin.command:
    argv: [chroot, "{{ __embedded_lab_root }}", systemctl, enable, lab-ssh.socket]
    creates: "{{ __embedded_lab_root }}/etc/systemd/system/sockets.target.wants/lab-ssh.socket"

- name: Put the finished host in its place
  ansible.builtin.command:
    argv: [mv, "{{ __embedded_lab_root }}", "{{ __embedded_lab_dir }}/hosts/{{ __embedded_lab_host }}"]
  changed_when: true
