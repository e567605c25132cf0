---
- name: Boot the receiver and make its container or guest, where the cell asks
  ansible.builtin.import_tasks: approach.yml

- name: Time cpuid and rdtsc
  suribench.lab._rdtsc:
    order: "{{ __sweep_order }}"
  register: __sweep_timed

- name: Hand the campaign the figures
  suribench.lab._campaign:
    step: note
    cell: "{{ __sweep_order.cell }}"
    reading: "{{ __sweep_timed.reading }}"
