---
- name: Run suricata-update on the controller
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
  become: false
  vars:
    ansible_become: false
  block:
    - name: Look at the local sources
      ansible.builtin.stat:
        path: "{{ item }}"
        checksum_algorithm: sha256
      loop: "{{ __suricata_update_files }}"
      register: __suricata_update_stats

    - name: Refuse a source that is no file
      ansible.builtin.fail:
        msg: >-
          suricata_update_sources names {{ item.item }}, which is not a readable file on the controller.
          Give a rules file, an archive, a URL, or a name from suricata-update's index such as et/open.
      loop: "{{ __suricata_update_stats.results | rejectattr('stat.checksum', 'defined') }}"
      loop_control:
        label: "{{ item.item }}"

    - name: Refuse an empty list of sources
      ansible.builtin.fail:
        msg: suricata_update_sources is empty. Name at least one source, such as et/open.
      when: __suricata_update_sources | length == 0

    - name: Name the rules' folder
      ansible.builtin.set_fact:
        suricata_update_rules: "{{ __suricata_update_folder }}"

    # Rules that changed between two runs would make their results incomparable.
    - name: Fetch the rules, once for these settings
      ansible.builtin.include_tasks: fetch.yml
      when: suricata_update_rules is not directory and not ansible_check_mode
