---
__suricata_build_wanted: "{{ [suricata_build_names] | flatten | suribench.lab.resolve_builds(suricata_builds | default({})) }}"
__suricata_build_work: /var/lib/suribench/compile/{{ __suricata_build_item.prefix | basename }}
__suricata_build_cache: "{{ suricata_build_cache | expanduser | realpath }}"
__suricata_build_downloads: "{{ __suricata_build_cache }}/tarballs"

__suricata_build_clang: "{{ [suricata_build_clang] | flatten }}"
__suricata_build_filters_id: >-
  {{ (query('ansible.builtin.file', *query('ansible.builtin.fileglob', role_path ~ '/files/ebpf/*') | sort)
      + __suricata_build_clang) | join | hash('sha256') | truncate(12, end='') }}
__suricata_build_filters: /opt/suribench/ebpf/{{ __suricata_build_filters_id }}
__suricata_build_filters_archive: "{{ __suricata_build_cache }}/ebpf-{{ __suricata_build_filters_id }}.tar"
# Zig's makers publish it for pip, with a clang inside: no root, and the same filters on every controller.
__suricata_build_zig_version: 0.15.2
__suricata_build_zig: "{{ __suricata_build_cache }}/zig-{{ __suricata_build_zig_version }}"
__suricata_build_ppa_address: "{{ lookup('suribench.lab.ppa_address', __suricata_build_item.ppa) }}"
__suricata_build_launchpad: https://api.launchpad.net/1.0
__suricata_build_keyserver: https://keyserver.ubuntu.com
