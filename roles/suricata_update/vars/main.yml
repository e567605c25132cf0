---
__suricata_update_sources: "{{ [suricata_update_sources] | flatten }}"
__suricata_update_urls: "{{ __suricata_update_sources | select('search', '://') }}"
# Names in the index have the form VENDOR/RULESET, with no dot.
__suricata_update_names: "{{ __suricata_update_sources | select('match', '[\\w-]+/[\\w-]+$') }}"
__suricata_update_files: >-
  {{ __suricata_update_sources | reject('in', __suricata_update_urls + __suricata_update_names)
     | map('expanduser') | map('realpath') }}
__suricata_update_file_urls: "{{ __suricata_update_files | map('urlencode') | map('regex_replace', '^', 'file://') }}"

__suricata_update_lists:
  enable: "{{ [suricata_update_enable] | flatten }}"
  disable: "{{ [suricata_update_disable] | flatten }}"
  modify: "{{ [suricata_update_modify] | flatten }}"
  drop: []
__suricata_update_id: >-
  {{ [__suricata_update_sources, __suricata_update_lists, suricata_update_version,
      __suricata_update_stats.results | map(attribute='stat.checksum')] | to_json | hash('sha256') | truncate(12, end='') }}
__suricata_update_folder: "{{ suricata_update_cache | expanduser | realpath }}/suricata-update/{{ __suricata_update_id }}"

__suricata_update_command:
  - "{{ ansible_playbook_python }}"
  - -m
  - suricata.update.main
  - --config=update.yaml
  - --data-dir=data
  - --suricata-version={{ suricata_update_version }}
# Every path is named, so that nothing is read from a Suricata on the controller.
__suricata_update_config:
  suricata-conf: none
  dist-rule-directory: data
  enable-conf: enable.conf
  disable-conf: disable.conf
  modify-conf: modify.conf
  drop-conf: drop.conf
