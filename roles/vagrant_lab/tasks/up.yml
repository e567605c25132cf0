---
- name: Refuse check mode without a lab
  ansible.builtin.fail:
    msg: The Vagrant lab is down, and check mode starts nothing. Run `make vagrant-up` first.
  when: ansible_check_mode

- name: Remove what is left of an earlier lab
  ansible.builtin.import_tasks: remove.yml

- name: Start the container that holds Vagrant and libvirt
  ansible.builtin.import_tasks: container.yml

- name: Get the box
  ansible.builtin.include_tasks: box_{{ 'cloud' if __vagrant_lab_is_cloud_image else 'chosen' if vagrant_lab_box else 'local' }}.yml

- name: Pack each guest's settings
  ansible.builtin.include_tasks: guest.yml
  loop: "{{ __vagrant_lab_guests | list }}"
  loop_control:
    loop_var: __vagrant_lab_guest
  vars:
    __vagrant_lab_stage: "{{ __vagrant_lab_work }}/{{ __vagrant_lab_guest }}"

- name: See whether the container kept KVM
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", run, find, /dev, -name, kvm]
  register: __vagrant_lab_kvm
  changed_when: false

- name: Tell the inventory whether the guests are emulated
  ansible.builtin.copy:
    content: "{{ 'kvm' if __vagrant_lab_kvm.stdout else 'emulation' }}"
    dest: "{{ __vagrant_lab_dir }}/accelerator"
    mode: "0644"

- name: Write the Vagrantfile's settings
  ansible.builtin.copy:
    content: "{{ __vagrant_lab_settings | to_nice_json }}"
    dest: "{{ __vagrant_lab_work }}/lab.json"
    mode: "0644"
  vars:
    __vagrant_lab_settings:
      box: "{{ __vagrant_lab_box_name }}"
      kvm: "{{ __vagrant_lab_kvm.stdout != '' }}"
      management_network: "{{ __vagrant_lab_network }}"
      guests: "{{ __vagrant_lab_guests }}"

- name: Boot the guests with {{ 'KVM' if __vagrant_lab_kvm.stdout else 'software emulation' }}
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", run, vagrant, up, --no-destroy-on-error]
  changed_when: true

- name: Look for the eBPF program that does RSS
  ansible.builtin.command:
    argv: ["{{ __vagrant_lab_container }}", run, sh, -c, "ls -l /proc/$(cat /run/libvirt/qemu/vagrant-receiver.pid)/fd"]
    expand_argument_vars: false
  register: __vagrant_lab_descriptors
  changed_when: false

- name: Refuse a cable that would stall under load
  ansible.builtin.fail:
    msg: >-
      QEMU could not load its eBPF program for RSS, and without it the cable stalls under load.
      The Vagrant lab needs Linux 5.8 or later, and a root that may call bpf().
  when: __vagrant_lab_guests['vagrant-receiver'].queues > 1 and 'bpf-prog' not in __vagrant_lab_descriptors.stdout

- name: Record that the lab is whole
  ansible.builtin.copy:
    content: "{{ __vagrant_lab_order | to_nice_json }}"
    dest: "{{ __vagrant_lab_dir }}/order.json"
    mode: "0644"
