---
- name: Install the image builder
  ansible.builtin.include_role:
    name: suribench.lab.packages
  vars:
    packages_names: [mmdebstrap, debian-archive-keyring, gpg]

- name: Make the image cache
  ansible.builtin.file:
    path: "{{ __lab_image_root | dirname }}"
    state: directory
    # Images hold setuid programs that receive no updates.
    mode: "0700"

- name: Build a Debian root file system
  ansible.builtin.command:
    argv: "{{ ['sh', role_path ~ '/files/build-image', __lab_image_root, lab_image_suite] + __lab_image_arguments }}"
    creates: "{{ __lab_image_root }}"
  # sudo drops these variables.
  environment: "{{ dict(__lab_image_proxy_variables | zip(query('ansible.builtin.env', *__lab_image_proxy_variables))) }}"
  register: __lab_image_built

- name: Read the image's apt sources
  ansible.builtin.slurp:
    src: "{{ __lab_image_root }}/etc/apt/sources.list"
  register: __lab_image_sources
  when: not (ansible_check_mode and __lab_image_built is changed)

- name: Name the image and its mirrors
  ansible.builtin.set_fact:
    lab_image_root: "{{ __lab_image_root }}"
    lab_image_mirror_addresses: "{{ __lab_image_sources.content | default('') | b64decode | suribench.lab.mirror_addresses }}"
