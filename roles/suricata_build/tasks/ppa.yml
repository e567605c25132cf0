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
        names: [ca-certificates, python3-debian]

    - name: Ask Launchpad which key signs the PPA
      ansible.builtin.uri:
        url: "{{ __suricata_build_launchpad }}/~{{ __suricata_build_item.ppa | replace('/', '/+archive/ubuntu/') }}"
        headers: {Accept: application/json}
      register: __suricata_build_archive
      failed_when: false

    - name: Refuse a PPA that has no key
      ansible.builtin.fail:
        msg: >-
          Launchpad names no signing key for {{ __suricata_build_item.ppa }}, the PPA of the build
          {{ __suricata_build_item.name }}. It answered: {{ __suricata_build_archive.msg }}.
          Correct the name, or add the PPA to this host's apt sources yourself.
      when: __suricata_build_archive.json.signing_key_fingerprint | default(none) is none

    - name: Keep the PPA out of the host's upgrades
      ansible.builtin.copy:
        dest: /etc/apt/preferences.d/suribench-{{ __suricata_build_item.origin }}.pref
        content: |
          Package: *
          Pin: release o={{ __suricata_build_item.origin }}
          Pin-Priority: 1
        mode: "0644"

    - name: Add the PPA, and trust its key for nothing else
      ansible.builtin.deb822_repository:
        name: suribench-{{ __suricata_build_item.origin }}
        uris: "{{ __suricata_build_ppa_address }}"
        suites: "{{ ansible_facts.distribution_release }}"
        components: main
        signed_by: "{{ __suricata_build_keyserver }}/pks/lookup?op=get&options=mr&search=0x\
          {{ __suricata_build_archive.json.signing_key_fingerprint }}"
