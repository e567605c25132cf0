---
- name: Open the results
  run_once: true
  block:
    - name: Open the results folder, or resume in it
      suribench.lab._campaign:
        step: open
        campaign: "{{ sweep_campaign }}"
        pairs: "{{ __sweep_present_receivers }}"
        results: "{{ sweep_results }}"
        root: "{{ sweep_results_root }}"
        take_over: "{{ sweep_take_over }}"
        attempts: "{{ sweep_attempts }}"
        busy_s: "{{ sweep_busy_timeout_s }}"
      register: __sweep_opened

    - name: Fetch the logs that an earlier run left on the hosts
      suribench.lab._kept_logs:
        ticket: "{{ item.ticket }}"
        state: fetched
        dest: "{{ item.folder }}"
      become: true
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_opened.unfetched }}"

    - name: Store the fetched trials, and hand the campaign all stored trials
      suribench.lab._campaign: {step: begin}
      register: __sweep_begun

    - name: Delete what the hosts have kept of this folder's trials
      suribench.lab._kept_logs:
        ticket: "{{ item.ticket }}"
        state: absent
      become: true
      delegate_to: "{{ item.host }}"
      loop: "{{ __sweep_begun.spent }}"
