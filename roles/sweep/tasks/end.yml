---
- name: Drain the ring, stop the engine and fetch its logs
  suribench.lab.engine_stop:
    engine: "{{ __sweep_trial.engine }}"
    limits: "{{ __sweep_limits }}"
    dest: "{{ __sweep_trial.folder }}"
    shared_kernel: "{{ __sweep_trial.shared_kernel }}"

- name: Draw up the ledger and commit the trial
  suribench.lab.trial_commit:
    trial: "{{ __sweep_trial }}"
    tolerances: "{{ __sweep_tolerances }}"
