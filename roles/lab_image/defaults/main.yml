---
lab_image_suite: trixie
lab_image_mirrors: []
lab_image_packages: [systemd, systemd-sysv, dbus, openssh-server, python3, iproute2, sudo]
lab_image_cache: /var/cache/suribench/images
