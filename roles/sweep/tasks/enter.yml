---
- name: Reset the receiver and start the runtime's daemon
  suribench.lab.setup_prepare:
    engine: "{{ __sweep_trial.engine }}"
    traffic: "{{ __sweep_trial.traffic }}"
    limits: "{{ __sweep_limits }}"
  register: __sweep_prepared

- name: Make the container or the guest
  ansible.builtin.include_role:
    name: suribench.lab.{{ __sweep_trial.engine.runtime }}_runtime
    tasks_from: enter
  vars:
    docker_runtime_engine: "{{ __sweep_trial.engine }}"
    docker_runtime_prepared: "{{ __sweep_prepared }}"
    libvirt_runtime_engine: "{{ __sweep_trial.engine }}"
    libvirt_runtime_prepared: "{{ __sweep_prepared }}"
