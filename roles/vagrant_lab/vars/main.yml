---
__vagrant_lab_dir: /var/lib/suribench-labs/vagrant
__vagrant_lab_access: "{{ __vagrant_lab_dir }}/access"
__vagrant_lab_container: "{{ __vagrant_lab_dir }}/container"
__vagrant_lab_root: "{{ __vagrant_lab_dir }}/private/root"
# Vagrant's working folder, /lab in the container.
__vagrant_lab_work: "{{ __vagrant_lab_root }}/lab"
__vagrant_lab_home: /var/cache/suribench/vagrant
# Under emulation, every task needs what a sweep's tasks have anyway.
__vagrant_lab_bytecode_cache: "{{ role_path }}/../sweep/files/sitecustomize.py"
__vagrant_lab_ssh: [ssh, -F, "{{ __vagrant_lab_access }}/ssh_config", -oClearAllForwardings=yes, -oConnectTimeout=60]

# Vagrant's catalog made its boxes cloud-image/ubuntu-* from the same images.
__vagrant_lab_ubuntu: "{{ vagrant_lab_box | regex_findall('^(?:cloud-image/)?ubuntu-([0-9]{2}[.][0-9]{2})$') | join }}"
__vagrant_lab_ubuntu_folder: "{{ vagrant_lab_ubuntu_images }}/{{ __vagrant_lab_ubuntu }}/release"
__vagrant_lab_ubuntu_image: "{{ __vagrant_lab_ubuntu_folder }}/ubuntu-{{ __vagrant_lab_ubuntu }}-server-cloudimg-amd64.img"
__vagrant_lab_image: "{{ __vagrant_lab_ubuntu_image if __vagrant_lab_ubuntu else vagrant_lab_box }}"
__vagrant_lab_image_checksum: >-
  {{ vagrant_lab_image_checksum or ('sha256:' ~ __vagrant_lab_ubuntu_folder ~ '/SHA256SUMS' if __vagrant_lab_ubuntu else '') }}
__vagrant_lab_is_cloud_image: "{{ __vagrant_lab_image is search('[.](img|qcow2|raw)$') }}"
__vagrant_lab_file: "{{ [lookup('ansible.builtin.env', 'PWD'), vagrant_lab_box | expanduser] | path_join }}"

__vagrant_lab_network: 198.18.255.0/29
__vagrant_lab_gateway: 198.18.255.1
__vagrant_lab_guests:
  vagrant-receiver:
    cpus: "{{ vagrant_lab_receiver_cpus | int }}"
    memory: "{{ vagrant_lab_receiver_memory | int }}"
    address: 198.18.255.2
    management_mac: "52:54:00:53:00:02"
    interface: rx0
    test_mac: "52:54:00:53:01:02"
    queues: "{{ vagrant_lab_receiver_cpus | int }}"
  vagrant-sender:
    cpus: "{{ vagrant_lab_sender_cpus | int }}"
    memory: "{{ vagrant_lab_sender_memory | int }}"
    address: 198.18.255.3
    management_mac: "52:54:00:53:00:03"
    interface: tx0
    test_mac: "52:54:00:53:01:03"
    # With more queues, a replay that moves to another CPU could overtake its own packets.
    queues: 1
# What a running lab cannot change.
__vagrant_lab_order:
  box: "{{ vagrant_lab_box }}"
  guests: "{{ __vagrant_lab_guests }}"

# Frames that a tap holds per queue while its guest is busy: the most that new kernels allow.
# The guests cannot count what a tap drops.
__vagrant_lab_tap_frames: 32767

__vagrant_lab_tools:
  - ca-certificates
  - e2fsprogs
  - fdisk
  - iproute2
  - libcap2-bin
  - libvirt-clients
  - libvirt-daemon
  - libvirt-daemon-driver-network
  - libvirt-daemon-driver-qemu
  - libvirt-daemon-driver-storage
  - qemu-system-x86
  - qemu-utils
  - socat
  - tini
  - vagrant
  - vagrant-libvirt

__vagrant_lab_box_packages: "{{ __vagrant_lab_bare_box + [vagrant_lab_extra_packages] | flatten }}"
__vagrant_lab_bare_box:
  - dbus
  - grub-pc-bin
  - grub2-common
  - iproute2
  - kmod
  # A second kernel for the factor `kernel`. GRUB sorts the cloud kernel first.
  - linux-image-amd64
  - linux-image-cloud-amd64
  - openssh-server
  - procps
  - python3
  - python3-apt
  - sudo
  - systemd-sysv
  - tiny-initramfs
  - udev
# sudo drops these variables.
__vagrant_lab_proxy_names: [http_proxy, https_proxy, no_proxy]
__vagrant_lab_proxies: "{{ dict(__vagrant_lab_proxy_names | zip(query('ansible.builtin.env', *__vagrant_lab_proxy_names))) }}"
