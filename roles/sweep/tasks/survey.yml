---
- name: List the matrix's kernels under which the NICs may differ
  suribench.lab._prepare:
    step: survey
    facts: "{{ __sweep_described.host }}"
    allow_reboot: "{{ allow_reboot | default(false) }}"
  register: __sweep_survey

- name: Look at the NICs under those kernels
  when: __sweep_survey.boots | length > 0
  block:
    - name: Boot each of them once
      ansible.builtin.include_tasks: survey_boot.yml
      loop: "{{ __sweep_survey.boots }}"
      loop_control:
        loop_var: __sweep_boot
  always:
    - name: Boot the host's own kernel again
      ansible.builtin.include_role:
        name: suribench.lab.kernel
        tasks_from: return
      vars:
        kernel_return_release: "{{ __sweep_described.host.kernel }}"
