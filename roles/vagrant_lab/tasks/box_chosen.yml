---
- name: Add a box from a file
  when: vagrant_lab_box is not url and vagrant_lab_box.endswith('.box')
  block:
    - name: Copy the box into the container
      ansible.builtin.copy:
        src: "{{ [lookup('ansible.builtin.env', 'PWD'), vagrant_lab_box | expanduser] | path_join }}"
        remote_src: true
        dest: "{{ __vagrant_lab_work }}/chosen.box"
        mode: "0600"

    - name: Add the box
      ansible.builtin.command:
        argv: ["{{ __vagrant_lab_container }}", online, vagrant, box, add, --force, --name=file, /lab/chosen.box]
      changed_when: true

    - name: Name the box
      ansible.builtin.set_fact:
        __vagrant_lab_box_name: file

- name: Add a box from Vagrant's catalog or a URL
  when: vagrant_lab_box is url or not vagrant_lab_box.endswith('.box')
  block:
    - name: Name the box
      ansible.builtin.set_fact:
        __vagrant_lab_box_name: "{{ 'url-' ~ (vagrant_lab_box | hash('sha1'))[:10] if vagrant_lab_box is url else vagrant_lab_box }}"

    - name: Download the box
      ansible.builtin.command:
        argv: "{{ __vagrant_lab_add + ['--name', __vagrant_lab_box_name, '--', vagrant_lab_box] }}"
        creates: "{{ __vagrant_lab_home }}/boxes/{{ __vagrant_lab_box_name | replace('/', '-VAGRANTSLASH-') }}/*/libvirt/metadata.json"
      environment: "{{ __vagrant_lab_proxies }}"
      vars:
        __vagrant_lab_add: ["{{ __vagrant_lab_container }}", online, vagrant, box, add, --force, --provider=libvirt]
