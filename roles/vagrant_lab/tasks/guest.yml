---
- name: Make the folders of the guest's settings
  ansible.builtin.file:
    path: "{{ __vagrant_lab_stage }}/{{ item }}"
    state: directory
    mode: "0755"
  # With home/root there, lab_access adds no account.
  loop: [home/root, etc/apt/apt.conf.d, etc/ssh/sshd_config.d, etc/sudoers.d, etc/systemd/network]

- name: Let the lab's keys in
  ansible.builtin.include_role:
    name: suribench.lab.lab_access
    tasks_from: admit
  vars:
    lab_access_dir: "{{ __vagrant_lab_access }}"
    lab_access_root: "{{ __vagrant_lab_stage }}"
    lab_access_mirrors: "{{ lab_image_mirror_addresses }}"
    lab_access_user: root

- name: Name the guest and its test NIC
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ __vagrant_lab_stage }}/etc/{{ item }}"
    mode: "0644"
  loop:
    - hostname
    - ssh/sshd_config.d/00-lab-root.conf
    - systemd/network/05-lab-addresses.network
    - systemd/network/05-lab-cable.link
    - systemd/network/05-lab-cable.network

- name: Pack the settings
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", run, tar, -cf, "/lab/{{ __vagrant_lab_guest }}.tar", -C, "/lab/{{ __vagrant_lab_guest }}", etc]
  changed_when: true
