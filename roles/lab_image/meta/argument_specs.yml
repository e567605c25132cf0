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
      lab_image_packages: {type: list, elements: str, description: What to install on top of a minimal system.}
      lab_image_cache: {type: path, default: /var/cache/suribench/images, description: Where images are kept.}
