---
argument_specs:
  main:
    short_description: Install Suricata builds side by side, and describe them in suricata_build_facts
    description: Run it as root. It installs no system package of Suricata, and starts no sensor.
    options:
      suricata_build_names:
        description: Values of the C(suricata) factor. C(package), a known release, or a name from C(suricata_builds).
        type: list
        elements: raw
        default: [package]
      suricata_builds:
        description: Your own builds, by name. See C(docs/reference/receiver.md).
        type: dict
      suricata_build_xdp:
        description: Whether to supply XDP and eBPF filters for each build that has eBPF support. Damaged ones are replaced in any case.
        type: bool
        default: false
      suricata_build_clang:
        description: The command of a clang on the controller, such as C([clang]). By default, pip fetches one into the cache.
        type: list
        elements: str
        default: []
      suricata_build_cache:
        description: Where the controller keeps tarballs and compiled filters. By default, C(suribench) in the user's cache.
        type: path
      suricata_build_compile_timeout:
        description: The seconds that one build may take to compile.
        type: int
        default: 7200
      suricata_build_libraries:
        description: The C(tarball) and C(checksum) of C(pcre) and C(libbpf), which releases before 7 are compiled with.
        type: dict
  restore:
    short_description: Take the PPAs that builds came from, and their keys, out of apt's sources
    description: The builds stay, and so do PPAs that the host had before.
    options: {}
