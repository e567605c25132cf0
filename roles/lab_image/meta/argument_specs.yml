---
argument_specs:
  main:
    short_description: Build and cache the root file system of a lab host
    description:
      - Run it as root on the controller.
      - Sets the facts C(lab_image_root), the cached folder, and C(lab_image_mirror_addresses), the C(host:port) of its apt mirrors.
    options:
      lab_image_suite: {type: str, default: trixie, description: The Debian release.}
      lab_image_mirrors: {type: list, elements: str, default: [], description: "Mirrors as mmdebstrap takes them; its own default when empty."}
      lab_image_packages:
        type: list
        elements: str
        description:
          - What to install on top of a minimal system. By default, that is what a lab host needs.
          - Debian 11, 12 and testing also get netplan, needrestart and unattended-upgrades, as Ubuntu has them, and testing gets sudo-rs.
      lab_image_cache: {type: path, default: /var/cache/suribench/images, description: Where images are kept.}
