---
- name: End the last search's engine, so that the sender's ceiling is its own
  suribench.lab.trial_reset:
    role: receiver
    interfaces: "{{ __sweep_plan.interfaces }}"
  when: not __sweep_is_warm and __sweep_step.engine_is_running

- name: Start an engine for this probe and the next ones
  ansible.builtin.include_tasks: start.yml
  vars:
    __sweep_trial: "{{ __sweep_step.trial | combine({'traffic': __sweep_step.lifetime}, recursive=true) }}"
  when: __sweep_is_warm and __sweep_step.trial.probe.earlier == 0

- name: Read the counters and await the traffic
  suribench.lab.engine_probe:
    step: arm
    engine: "{{ __sweep_trial.engine }}"
    traffic: "{{ __sweep_trial.traffic }}"
    limits: "{{ __sweep_limits }}"
  register: __sweep_armed
  when: __sweep_is_warm

- name: Send the traffic and fetch the sender's logs
  suribench.lab.replay:
    traffic: "{{ __sweep_trial.traffic }}"
    limits: "{{ __sweep_limits }}"
    cpus: "{{ sweep_sender_cpus }}"
    dest: "{{ __sweep_trial.folder }}"
    shared_kernel: "{{ __sweep_trial.shared_kernel }}"
  delegate_to: "{{ __sweep_trial.sender }}"
  when: __sweep_armed.ready | default(true)

- name: Drain the ring and fetch the counters
  suribench.lab.engine_probe:
    step: read
    engine: "{{ __sweep_trial.engine }}"
    traffic: "{{ __sweep_trial.traffic }}"
    limits: "{{ __sweep_limits }}"
    dest: "{{ __sweep_trial.folder }}"
  when: __sweep_is_warm

- name: Draw up the ledger and commit the probe
  suribench.lab.trial_commit:
    trial: "{{ __sweep_trial }}"
    tolerances: "{{ __sweep_tolerances }}"
