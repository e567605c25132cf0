---
- name: Add a box from a file
  when: vagrant_lab_box is not url and vagrant_lab_box.endswith('.box')
  block:
    - name: Copy the box into the container
      ansible.builtin.copy:
        src: "{{ __vagrant_lab_file }}"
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
  rescue:
    - name: Refuse a box that cannot be had
      ansible.builtin.fail:
        msg: >-
          Vagrant cannot add the box {{ vagrant_lab_box }}: {{ ansible_failed_result.stderr | default(ansible_failed_result.msg) }}
          Vagrant's catalog was due to close at the end of 2026. Give VAGRANT_BOX a release such as ubuntu-24.04,
          or the path or the URL of a cloud image or a .box file.
