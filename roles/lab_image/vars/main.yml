---
__lab_image_host: [systemd, systemd-sysv, dbus, openssh-server, python3, iproute2, sudo]
# These releases stand in for Ubuntu's, so they get what a server of Ubuntu's has.
__lab_image_like_ubuntu:
  bullseye: &ubuntu [netplan.io, needrestart, unattended-upgrades]
  bookworm: *ubuntu
  forky: &newest_ubuntu [netplan.io, needrestart, unattended-upgrades, sudo-rs]
  testing: *newest_ubuntu
__lab_image_mirrors: "{{ [lab_image_mirrors] | flatten }}"
__lab_image_packages: "{{ [lab_image_packages] | flatten }}"
__lab_image_recipe: "{{ [lab_image_suite, __lab_image_mirrors, __lab_image_packages | sort] | to_json | hash('sha1') }}"
__lab_image_root: "{{ lab_image_cache | expanduser | realpath }}/{{ lab_image_suite }}-{{ __lab_image_recipe[:10] }}"
__lab_image_arguments: "{{ __lab_image_options + __lab_image_mirrors }}"
__lab_image_options:
  - --variant=minbase
  - --include={{ __lab_image_packages | join(',') }}
  - --dpkgopt=force-unsafe-io
  - --aptopt=Acquire::Languages "none"
  - --customize-hook=rm -f "$1"/etc/ssh/ssh_host_* "$1"/etc/resolv.conf
  # Debian installs sudo-rs beside sudo, and Ubuntu in its place.
  - --customize-hook=[ ! -e "$1"/usr/bin/sudo-rs ] || ln -s /usr/bin/sudo-rs "$1"/usr/local/bin/sudo
__lab_image_proxy_variables: [http_proxy, https_proxy, no_proxy]
