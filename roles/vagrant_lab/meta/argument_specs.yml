---
argument_specs:
  main:
    short_description: Start the Vagrant lab
    description:
      - Boots two bare libvirt guests, C(vagrant-receiver) and C(vagrant-sender), joined by a cable that leads nowhere else.
      - Run it as root on the controller. A lab whose guests all run is left as it is; any other is replaced by a new one.
      - Of two runs at once, the second waits for the first. Another user's lab is refused.
    options:
      vagrant_lab_box:
        type: str
        description:
          - An Ubuntu release such as C(ubuntu-24.04), or the path or URL of a Debian or Ubuntu cloud image, which ends
            in C(.img), C(.qcow2) or C(.raw). The role makes a box of it.
          - Or a finished box for libvirt, as a C(.box) file, a URL or a name in Vagrant's catalog.
          - The default is the environment's C(VAGRANT_BOX). When empty, a Debian 13 box is built here.
      vagrant_lab_image_checksum:
        type: str
        default: ""
        description:
          - The cloud image's checksum, such as C(sha512:HEX), or C(sha512:URL) for a list of them.
          - When empty, an Ubuntu release is checked against its C(SHA256SUMS), and another image is not checked.
      vagrant_lab_ubuntu_images:
        type: str
        default: https://cloud-images.ubuntu.com/releases
        description: Where the images of Ubuntu's releases are.
      vagrant_lab_receiver_cpus: {type: int, default: 4, description: "The receiver's CPUs, and its test NIC's queues."}
      vagrant_lab_receiver_memory: {type: int, default: 3072, description: The receiver's memory in MiB.}
      vagrant_lab_sender_cpus: {type: int, default: 2, description: The sender's CPUs.}
      vagrant_lab_sender_memory: {type: int, default: 1024, description: The sender's memory in MiB.}
      vagrant_lab_extra_mirrors:
        type: list
        elements: str
        default: []
        description: Each C(host:port) that apt may reach besides the box's own mirrors, such as a PPA's.
      vagrant_lab_extra_packages:
        type: list
        elements: str
        default: []
        description: Debian packages to put into the local box, which spares emulated guests their installation.
  down:
    short_description: Remove the Vagrant lab
    description: Ends the guests and deletes their disks and keys. Cached images and boxes stay.
    options: {}
