---
- name: Make a folder to compile in
  ansible.builtin.file:
    path: "{{ __suricata_build_work }}"
    state: directory
    mode: "0755"

- name: Supply Suricata's source
  ansible.builtin.import_tasks: send_source.yml
  vars:
    __suricata_build_source: {key: suricata, value: "{{ __suricata_build_item }}"}

- name: Work out what this release needs
  ansible.builtin.set_fact:
    __suricata_build_recipe: >-
      {{ __suricata_build_item | suribench.lab.compile_recipe(__suricata_build_download.dest, __suricata_build_found.machine) }}

- name: Supply the older libraries' source
  ansible.builtin.include_tasks: send_source.yml
  loop: "{{ suricata_build_libraries | dict2items | selectattr('key', 'in', __suricata_build_recipe.libraries) }}"
  loop_control:
    loop_var: __suricata_build_source
    label: "{{ __suricata_build_source.key }}"

- name: Install compilers and headers
  suribench.lab.apt_packages:
    names: "{{ __suricata_build_recipe.packages }}"

- name: Install a Rust that is new enough
  suribench.lab._rust:
    oldest: "{{ __suricata_build_recipe.oldest_rust }}"
  when: __suricata_build_recipe.oldest_rust is not none

- name: Write the script that compiles
  ansible.builtin.template:
    src: compile.sh.j2
    dest: "{{ __suricata_build_work }}/compile.sh"
    mode: "0755"

# The lock makes a rerun wait for a compiler that an interrupted run left at work.
- name: Compile (this takes minutes) Suricata {{ __suricata_build_item.name }}
  ansible.builtin.command:
    argv: [flock, "{{ __suricata_build_work }}", ./compile.sh]
    chdir: "{{ __suricata_build_work }}"
  changed_when: true
  async: "{{ suricata_build_compile_timeout }}"
  poll: 15

- name: Remove the source
  ansible.builtin.file:
    path: "{{ __suricata_build_work }}"
    state: absent
