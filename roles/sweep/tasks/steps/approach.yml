---
- name: Boot the receiver as the cell asks
  ansible.builtin.include_tasks: boot.yml
  when: __sweep_order.starts_block or __sweep_order.factors.reset == 'reboot'

- name: Enter the setup, unless that is bare metal
  when: __sweep_order.engine.runtime is not none
  block:
    - name: Reset the receiver, and start the runtime's daemon
      suribench.lab._engine:
        step: prepare
        order: "{{ __sweep_order }}"
      register: __sweep_prepared

    - name: Make the container or the guest
      ansible.builtin.include_role:
        name: suribench.lab.{{ __sweep_order.engine.runtime }}_runtime
        tasks_from: enter
      vars:
        docker_runtime_engine: "{{ __sweep_order.engine }}"
        docker_runtime_prepared: "{{ __sweep_prepared }}"
        libvirt_runtime_engine: "{{ __sweep_order.engine }}"
        libvirt_runtime_prepared: "{{ __sweep_prepared }}"
