---
- name: Look at the image
  ansible.builtin.stat:
    path: "{{ __vagrant_lab_file }}"
    follow: true
  register: __vagrant_lab_image_file
  when: __vagrant_lab_image is not url

- name: Refuse an image that is not there
  ansible.builtin.fail:
    msg: The cloud image {{ __vagrant_lab_file }} is not a file. Give its path or its URL.
  when: __vagrant_lab_image is not url and __vagrant_lab_image_file.stat.checksum is undefined

- name: Name the box after its recipe
  ansible.builtin.set_fact:
    __vagrant_lab_box_name: cloud-{{ (__vagrant_lab_recipe | to_json | hash('sha1'))[:10] }}
  vars:
    __vagrant_lab_recipe:
      - "{{ __vagrant_lab_image_file.stat.checksum | default(__vagrant_lab_image) }}"
      - "{{ __vagrant_lab_image_checksum }}"
      - "{{ lookup('ansible.builtin.file', 'cloud-box') }}"
      - "{{ lookup('ansible.builtin.file', 'cloud-seed.yml') }}"

- name: Look for the box
  ansible.builtin.stat:
    path: "{{ __vagrant_lab_home }}/boxes/{{ __vagrant_lab_box_name }}/0/libvirt/metadata.json"
  register: __vagrant_lab_cached

- name: Build the box
  when: not __vagrant_lab_cached.stat.exists
  block:
    - name: Fetch and check the cloud image
      ansible.builtin.get_url:
        url: "{{ __vagrant_lab_image if __vagrant_lab_image is url else 'file://' ~ __vagrant_lab_file | urlencode }}"
        checksum: "{{ __vagrant_lab_image_checksum }}"
        dest: "{{ __vagrant_lab_work }}/cloud.img"
        tmp_dest: "{{ __vagrant_lab_work }}"
        mode: "0600"
        timeout: 60
      environment: "{{ __vagrant_lab_proxies }}"

    - name: Copy the seed and its script into the container
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ __vagrant_lab_work }}/"
        mode: "0755"
      loop: [cloud-box, cloud-seed.yml]

    - name: Seed the image, and make it a box
      ansible.builtin.command:
        argv: ["{{ __vagrant_lab_container }}", run, /lab/cloud-box, /lab/cloud.img, /lab/cloud-seed.yml, "{{ __vagrant_lab_box_name }}"]
      changed_when: true
  rescue:
    - name: Refuse an image that cannot be used
      ansible.builtin.fail:
        msg: >-
          No box can be made from {{ __vagrant_lab_image }}: {{ ansible_failed_result.stderr | default(ansible_failed_result.msg) }}
          Give VAGRANT_BOX the path or the URL of a Debian or Ubuntu cloud image for amd64.
