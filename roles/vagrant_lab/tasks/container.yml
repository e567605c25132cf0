---
# Not installed on this machine: libvirt's packages would start a NAT network, and Ubuntu 24.04 has no Vagrant.
- name: Get an image with Vagrant, libvirt and QEMU
  ansible.builtin.include_role:
    name: suribench.lab.lab_image
  vars:
    lab_image_packages: "{{ __vagrant_lab_tools }}"

- name: Make the lab's folders
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    mode: "{{ item.mode }}"
  loop:
    - {path: "{{ __vagrant_lab_dir }}", mode: "0755"}
    - {path: "{{ __vagrant_lab_root | dirname }}", mode: "0700"}
    - {path: "{{ __vagrant_lab_root }}", mode: "0755"}
    - {path: "{{ __vagrant_lab_work }}", mode: "0755"}
    - {path: "{{ __vagrant_lab_home }}", mode: "0700"}

- name: Copy the image
  ansible.builtin.command:
    argv: [cp, --archive, --reflink=auto, --no-target-directory, "{{ lab_image_root }}", "{{ __vagrant_lab_root }}"]
  changed_when: true

- name: Make the lab's keys
  ansible.builtin.import_tasks: access.yml

- name: Copy the Vagrantfile and what it needs
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ __vagrant_lab_root }}/{{ item.dest }}/"
    mode: "{{ item.mode | default('0644') }}"
  loop:
    - {src: "{{ role_path }}/../../Vagrantfile", dest: lab}
    - {src: join-lab, dest: lab}
    - {src: build-box, dest: lab, mode: "0755"}
    - {src: "{{ __vagrant_lab_bytecode_cache }}", dest: lab}
    - {src: /etc/resolv.conf, dest: etc}
    - {src: /etc/hosts, dest: etc}

- name: Write the container's scripts
  ansible.builtin.template:
    src: "{{ item.dest | basename }}.j2"
    dest: "{{ item.dest }}"
    mode: "{{ item.mode }}"
  loop:
    - {dest: "{{ __vagrant_lab_container }}", mode: "0755"}
    - {dest: "{{ __vagrant_lab_work }}/services", mode: "0755"}
    - {dest: "{{ __vagrant_lab_work }}/management.xml", mode: "0644"}

- name: Start the container
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", start]
  changed_when: true
