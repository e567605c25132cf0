---
- name: Boot, enter the setup, start the engine and read back its settings
  ansible.builtin.import_tasks: start.yml

- name: Send the traffic and fetch the sender's logs
  suribench.lab.replay:
    traffic: "{{ __sweep_trial.traffic }}"
    limits: "{{ __sweep_limits }}"
    cpus: "{{ sweep_sender_cpus }}"
    dest: "{{ __sweep_trial.folder }}"
    shared_kernel: "{{ __sweep_trial.shared_kernel }}"
  delegate_to: "{{ __sweep_trial.sender }}"
  when: __sweep_engine.ready and __sweep_trial.traffic.interfaces | length > 0

- name: Drain the ring, stop the engine, fetch its logs and commit the trial
  ansible.builtin.import_tasks: end.yml
