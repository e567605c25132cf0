---
argument_specs:
  main:
    short_description: Install Suricata builds side by side, and describe them in suricata_build_facts
    options:
      suricata_build_names:
        description: Values of the C(suricata) factor. C(package), a known release, or a name from C(suricata_builds).
        type: list
        elements: raw
        default: [package]
      suricata_build_xdp:
        description: Whether to supply XDP and eBPF filters for each build that has eBPF support.
        type: bool
        default: false
