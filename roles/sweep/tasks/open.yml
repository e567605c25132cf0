---
- name: Open the results
  run_once: true
  block:
    - name: Open the results folder, or resume in it
      suribench.lab.sweep_open:
        results: "{{ sweep_results }}"
        root: "{{ sweep_results_root }}"
        take_over: "{{ sweep_take_over }}"
        receivers: "{{ __sweep_present_receivers }}"
      register: __sweep_opened

    - name: Fetch the logs that an earlier run left on the hosts
      suribench.lab.trial_logs:
        ticket: "{{ item.ticket }}"
        state: fetched
        dest: "{{ item.folder }}"
      become: true
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_opened.unfetched }}"

    - name: Commit their trials, and share out those that are missing
      suribench.lab.sweep_schedule:
        attempts: "{{ sweep_attempts }}"
        busy_timeout_s: "{{ sweep_busy_timeout_s }}"
        tolerances: "{{ __sweep_tolerances }}"
      register: __sweep_scheduled

    - name: Delete what the hosts have kept of this folder's trials
      suribench.lab.trial_logs:
        ticket: "{{ item.ticket }}"
        state: absent
      become: true
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_scheduled.spent }}"
