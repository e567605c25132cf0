---
- name: Make the cache folder
  ansible.builtin.file:
    path: "{{ suricata_update_rules | dirname }}"
    state: directory
    mode: "0700"

- name: Make a folder to work in
  ansible.builtin.tempfile:
    path: "{{ suricata_update_rules | dirname }}"
    prefix: .partial-
    state: directory
  register: __suricata_update_work

- name: Fetch and merge the rules
  module_defaults:
    ansible.builtin.command:
      chdir: "{{ __suricata_update_work.path }}"
      expand_argument_vars: false
  block:
    - name: Write the configuration
      ansible.builtin.copy:
        content: "{{ __suricata_update_config | to_nice_yaml }}"
        dest: "{{ __suricata_update_work.path }}/update.yaml"
        mode: "0600"

    - name: Write the lists
      ansible.builtin.copy:
        content: "{{ item.value | join('\n') }}\n"
        dest: "{{ __suricata_update_work.path }}/{{ item.key }}.conf"
        mode: "0600"
      loop: "{{ __suricata_update_lists | dict2items }}"
      loop_control:
        label: "{{ item.key }}"

    # Without this folder, enabling any source enables et/open too.
    - name: Start with no source enabled
      ansible.builtin.file:
        path: "{{ __suricata_update_work.path }}/data/update/sources"
        state: directory
        mode: "0700"

    - name: Enable the sources from the index
      ansible.builtin.command:
        argv: "{{ __suricata_update_command + ['enable-source', item] }}"
        stdin: ""
      loop: "{{ __suricata_update_names }}"
      changed_when: true

    - name: Run suricata-update
      ansible.builtin.command:
        argv: >-
          {{ __suricata_update_command + ['--output=rules', '--no-test', '--no-reload', '--fail']
             + (__suricata_update_urls + __suricata_update_file_urls) | map('regex_replace', '^', '--url=') }}
      changed_when: true

    - name: Put the finished rules in place
      ansible.builtin.command:
        argv: [mv, rules, "{{ suricata_update_rules }}"]
        creates: "{{ suricata_update_rules }}"
  always:
    - name: Remove the folder
      ansible.builtin.file:
        path: "{{ __suricata_update_work.path }}"
        state: absent
