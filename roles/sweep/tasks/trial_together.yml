---
# As trial.yml, for a trial whose replays are split over several senders.
- name: Boot, enter the setup, start the engine and read back its settings
  ansible.builtin.import_tasks: start.yml

- name: Send the traffic
  when: __sweep_engine.ready
  module_defaults:
    suribench.lab.replay_together:
      limits: "{{ __sweep_limits }}"
      nonce: "{{ __sweep_design.nonce }}{{ __sweep_trial.id }}"
  block:
    - name: Let each sender wait for the signal
      suribench.lab.replay_together:
        step: arm
        traffic: "{{ item }}"
        cpus: "{{ sweep_sender_cpus }}"
      delegate_to: "{{ item.sender }}"
      loop: "{{ __sweep_trial.traffic.shares }}"

    - name: Give the signal
      suribench.lab.replay_together:
        step: signal
        traffic:
          interfaces: "{{ __sweep_trial.engine.interfaces }}"
          signals: "{{ __sweep_trial.traffic.signals }}"

    - name: Wait for each sender, and fetch its logs
      suribench.lab.replay_together:
        step: collect
        traffic: "{{ item }}"
        dest: "{{ __sweep_trial.folder }}"
        shared_kernel: "{{ __sweep_trial.shared_kernel }}"
      delegate_to: "{{ item.sender }}"
      loop: "{{ __sweep_trial.traffic.shares }}"

- name: Stop the engine and commit the trial
  ansible.builtin.import_tasks: end.yml
