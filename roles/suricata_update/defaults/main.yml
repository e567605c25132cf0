---
suricata_update_sources: [et/open]
suricata_update_enable: []
suricata_update_disable: []
suricata_update_modify: []
suricata_update_version: 7.0.10
suricata_update_cache: "{{ lookup('suribench.lab.cache_folder') }}"
