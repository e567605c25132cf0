---
- name: Install the image builder
  ansible.builtin.include_role:
    name: suribench.lab.packages
  vars:
    packages_names: [mmdebstrap, debian-archive-keyring]

- name: Make the image cache
  ansible.builtin.file:
    path: "{{ lab_image_cache }}"
    state: directory
    # Images hold setuid programs that receive no updates.
    mode: "0700"

- name: Look for the image
  ansible.builtin.stat:
    path: "{{ __lab_image_root }}"
  register: __lab_image_cached

- name: Build the image
  when: not __lab_image_cached.stat.exists
  block:
    - name: Remove an interrupted build
      ansible.builtin.file:
        path: "{{ __lab_image_root }}.partial"
        state: absent

    - name: Build a Debian root file system
      ansible.builtin.command:
        argv: "{{ __lab_image_command + lab_image_mirrors }}"
      vars:
        __lab_image_command:
          # In a mount namespace, an interrupted build leaves no /proc or /dev mounted inside the folder.
          - unshare
          - --mount
          - mmdebstrap
          - --variant=minbase
          - --include={{ lab_image_packages | join(',') }}
          - --dpkgopt=force-unsafe-io
          - --aptopt=Acquire::Languages "none"
          - --customize-hook=rm -f "$1"/etc/ssh/ssh_host_* "$1"/etc/resolv.conf
          - "{{ lab_image_suite }}"
          - "{{ __lab_image_root }}.partial"
      changed_when: true

    - name: Put the image in the cache
      ansible.builtin.command:
        argv: [mv, --no-target-directory, "{{ __lab_image_root }}.partial", "{{ __lab_image_root }}"]
      changed_when: true

- name: Read the image's apt sources
  ansible.builtin.slurp:
    src: "{{ __lab_image_root }}/etc/apt/sources.list"
  register: __lab_image_sources

- name: Name the image and its mirrors
  ansible.builtin.set_fact:
    lab_image_root: "{{ __lab_image_root }}"
    lab_image_mirror_addresses: "{{ __lab_image_sources.content | b64decode | suribench.lab.mirror_addresses }}"
