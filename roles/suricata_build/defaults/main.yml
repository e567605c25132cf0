---
suricata_build_names: [package]
suricata_build_xdp: false
