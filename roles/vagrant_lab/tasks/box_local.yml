---
- name: Name the box after its recipe
  ansible.builtin.set_fact:
    __vagrant_lab_box_name: debian13-{{ (__vagrant_lab_recipe | to_json | hash('sha1'))[:10] }}
  vars:
    __vagrant_lab_recipe:
      - "{{ __vagrant_lab_box_packages }}"
      - "{{ lab_image_mirror_addresses }}"
      - "{{ lookup('ansible.builtin.file', 'build-box') }}"
      - "{{ lookup('ansible.builtin.file', __vagrant_lab_bytecode_cache) }}"

- name: Look for the box
  ansible.builtin.stat:
    path: "{{ __vagrant_lab_home }}/boxes/{{ __vagrant_lab_box_name }}/0/libvirt/metadata.json"
  register: __vagrant_lab_cached

- name: Build the box
  when: not __vagrant_lab_cached.stat.exists
  block:
    - name: Get a Debian root file system with a kernel and GRUB
      ansible.builtin.include_role:
        name: suribench.lab.lab_image
      vars:
        lab_image_packages: "{{ __vagrant_lab_box_packages }}"

    - name: Copy it into the container
      ansible.builtin.command:
        argv: [cp, --archive, --reflink=auto, "{{ lab_image_root }}", "{{ __vagrant_lab_work }}/box"]
      changed_when: true

    - name: Make it a box
      ansible.builtin.command:
        argv: ["{{ __vagrant_lab_container }}", online, /lab/build-box, /lab/box, "{{ __vagrant_lab_box_name }}"]
      environment: "{{ __vagrant_lab_proxies }}"
      changed_when: true
