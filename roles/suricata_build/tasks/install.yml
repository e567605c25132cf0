---
- name: Report the missing build {{ __suricata_build_item.name }}
  ansible.builtin.debug:
    msg: Suricata {{ __suricata_build_item.name }} would be installed in {{ __suricata_build_item.prefix }}.
  changed_when: true
  when: ansible_check_mode

- name: Install the build
  when: not ansible_check_mode
  block:
    - name: Remove an unfinished or outdated build
      ansible.builtin.file:
        path: "{{ __suricata_build_item.prefix }}"
        state: absent

    - name: Install Suricata {{ __suricata_build_item.name }}
      ansible.builtin.include_tasks: "{{ __suricata_build_item.kind }}.yml"

    - name: Mark the build as finished
      ansible.builtin.copy:
        content: "{{ __suricata_build_item.fingerprint }}"
        dest: "{{ __suricata_build_item.stamp }}"
        mode: "0644"

    - name: Read the new build
      # Not imported: a skipped task would overwrite the first reading.
      ansible.builtin.include_tasks: read.yml
