---
- name: Install the generators
  suribench.lab.apt_packages:
    names: "{{ item.value }}"
    idle_services: "{{ __sweep_design.idle_services }}"
  delegate_to: "{{ item.key }}"
  loop: "{{ __sweep_design.packages | dict2items }}"

- name: Install the profilers
  ansible.builtin.include_role:
    name: suribench.lab.profilers
  vars:
    profilers_kinds: "{{ __sweep_design.profiles }}"
  when: __sweep_design.profiles | length > 0

- name: Install the runtimes and make their images
  ansible.builtin.include_role:
    name: suribench.lab.{{ __sweep_runtime.key }}_runtime
  vars:
    docker_runtime_images: "{{ __sweep_runtime.value }}"
    libvirt_runtime_images: "{{ __sweep_runtime.value }}"
  loop: "{{ __sweep_design.images | dict2items }}"
  loop_control:
    loop_var: __sweep_runtime

- name: Write the captures that Suricata is to read
  suribench.lab._offline_captures:
    captures: "{{ __sweep_design.captures }}"
  when: __sweep_design.captures | length > 0
