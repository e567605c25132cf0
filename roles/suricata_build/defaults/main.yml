---
suricata_build_names: [package]
suricata_build_xdp: false
suricata_build_clang: []
suricata_build_cache: "{{ lookup('suribench.lab.cache_folder') }}"
suricata_build_compile_timeout: 7200
suricata_build_libraries:
  pcre:
    tarball: https://downloads.sourceforge.net/project/pcre/pcre/8.45/pcre-8.45.tar.gz
    checksum: sha256:4e6ce03e0336e8b4a3d6c2b70b1c5e18590a5673a98186da90d4f33c23defc09
  libbpf:
    tarball: https://github.com/libbpf/libbpf/archive/refs/tags/v0.8.1.tar.gz
    checksum: sha256:7bda8187efc619d1eb20a1ba5ab949dd68d40dd44945310c91ac0f915fa4a42b
