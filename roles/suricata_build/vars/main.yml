---
__suricata_build_wanted: "{{ suricata_build_names | suribench.lab.resolve_builds(suricata_builds | default({})) }}"
