---
- name: Install libvirt and QEMU
  suribench.lab.apt_packages:
    names: [libvirt-daemon, libvirt-daemon-driver-qemu, qemu-system-x86, python3-libvirt, python3-lxml, e2fsprogs, kmod, zstd]
    # Ubuntu's qemu-kvm.service would turn on the merging of memory pages (KSM) at each boot.
    idle_services: [libvirtd.service, libvirtd.socket, libvirtd-ro.socket, libvirtd-admin.socket, libvirt-guests.service, qemu-kvm.service]

# Before Debian 13 the account comes only with the package that also brings a NAT network.
- name: Add the account that libvirtd looks for
  ansible.builtin.user:
    name: libvirt-qemu
    system: true
    create_home: false

- name: Make the guests' kernel and disks
  suribench.lab._images:
    runtime: libvirt
    images: "{{ libvirt_runtime_images }}"
