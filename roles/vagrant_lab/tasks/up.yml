---
- name: Refuse check mode without a lab
  ansible.builtin.fail:
    msg: The Vagrant lab is down, and check mode starts nothing. Run `make vagrant-up` first.
  when: ansible_check_mode

- name: Remove what is left of an earlier lab
  ansible.builtin.import_tasks: down.yml

- name: Start the container that holds Vagrant and libvirt
  ansible.builtin.import_tasks: container.yml

- name: Get the box
  ansible.builtin.include_tasks: "{{ 'box_chosen.yml' if vagrant_lab_box else 'box_local.yml' }}"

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

- name: Record that the lab is whole
  ansible.builtin.copy:
    content: "{{ __vagrant_lab_order | to_nice_json }}"
    dest: "{{ __vagrant_lab_dir }}/order.json"
    mode: "0644"
