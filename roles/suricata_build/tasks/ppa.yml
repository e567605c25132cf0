---
- name: List apt's sources
  ansible.builtin.command:
    argv: [apt-get, indextargets, --no-release-info, --format, $(REPO_URI)]
  register: __suricata_build_sources
  changed_when: false

- name: Add a PPA that the host does not have yet
  when: ('/' ~ __suricata_build_item.ppa ~ '/ubuntu') not in __suricata_build_sources.stdout
  block:
    - name: Read the distribution
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution]

    - name: Refuse a PPA on another distribution
      ansible.builtin.fail:
        msg: >-
          The build {{ __suricata_build_item.name }} comes from a PPA, which serves Ubuntu only, and this host runs
          {{ ansible_facts.distribution }}. Use `backports: true` or a tarball.
      when: ansible_facts.distribution != 'Ubuntu'

    - name: Install what adding a PPA needs
      suribench.lab.apt_packages:
        names: [ca-certificates, dirmngr, gnupg, python3-apt]

    - name: Keep the PPA out of the host's upgrades
      ansible.builtin.copy:
        dest: /etc/apt/preferences.d/suribench-{{ __suricata_build_item.origin }}.pref
        content: |
          Package: *
          Pin: release o={{ __suricata_build_item.origin }}
          Pin-Priority: 1
        mode: "0644"

    - name: Add the PPA
      ansible.builtin.apt_repository:
        repo: ppa:{{ __suricata_build_item.ppa }}
        filename: suribench-{{ __suricata_build_item.origin }}
        update_cache: false
