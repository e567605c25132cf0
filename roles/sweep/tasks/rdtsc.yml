---
- name: Open the results
  ansible.builtin.import_tasks: open.yml
  vars: {sweep_campaign: rdtsc}

- name: Time cpuid and rdtsc
  ansible.builtin.include_role: {name: suribench.lab.sweep}

- name: Release the senders
  suribench.lab._claim: {state: released}
  delegate_to: "{{ item }}"
  loop: "{{ __sweep_host.pair[1:] }}"

- name: Write the results
  ansible.builtin.import_tasks: finish.yml
