---
# Someone else's playbook. Its hosts are in no group of ours, and it gathers no facts.
- name: Use the roles on a sensor
  hosts: alpha
  gather_facts: false
  become: true
  vars:
    # Writes the file after -o. A real clang is 380 MB to fetch.
    suricata_build_clang: [sh, -c, 'for word; do :; done; echo whole >"$word"', sh]
    suricata_builds: "{{ {odd: {'binary': '/opt/suribench/package/usr/bin/suricata'}} }}"
  tasks:
    - name: Supply a build's filters
      ansible.builtin.include_role: {name: suribench.lab.suricata_build}
      vars:
        suricata_build_names: ["{{ odd }}"]
        suricata_build_xdp: true

    - name: Damage one
      ansible.builtin.command:
        argv: [truncate, --size=2, "{{ suricata_build_facts[odd].ebpf_files.lb }}"]
      changed_when: true

    - name: Be a receiver
      ansible.builtin.include_role: {name: suribench.lab.receiver}
      vars:
        receiver_interfaces: [rx0, rx1]

- name: Use the roles on a generator
  hosts: beta
  gather_facts: false
  become: true
  tasks:
    - name: Be a sender
      ansible.builtin.import_role: {name: suribench.lab.sender}
      vars:
        sender_interfaces: [tx0, tx1]

    - name: Quiet another interface
      ansible.builtin.import_role: {name: suribench.lab.test_nic}
      vars:
        test_nic_names: ["{{ odd_interface }}"]

    - name: Check the tuning
      ansible.builtin.import_role: {name: suribench.lab.tuning, tasks_from: check}
      vars:
        tuning_nics: [tx0, tx1]

    - name: Ask for a kernel that it has
      ansible.builtin.import_role: {name: suribench.lab.kernel}
      vars:
        kernel_minimum: "4.0"

    - name: Take backports out of apt's sources
      ansible.builtin.import_role: {name: suribench.lab.apt_backports, tasks_from: restore}

    - name: Get as far as reading a tarball beside the inventory
      block:
        - name: Compile an empty file
          ansible.builtin.include_role: {name: suribench.lab.suricata_build}
          vars:
            suricata_build_names: ["{{ odd }}"]
            suricata_builds: "{{ {odd: {'tarball': odd ~ '.tar', 'checksum': '' | hash('sha256')} } }}"
      rescue:
        - name: Expect the refusal of its content
          ansible.builtin.assert:
            that: ('The tarball of the build ' ~ odd ~ ' is no readable tar archive') in ansible_failed_result.msg

- name: Use the roles that work on the controller
  hosts: gamma
  gather_facts: false
  tasks:
    - name: Merge rules
      ansible.builtin.import_role: {name: suribench.lab.suricata_update}
      vars:
        suricata_update_sources: "{{ odd }}.rules"
        suricata_update_disable: re:second
