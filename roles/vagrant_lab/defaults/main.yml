---
vagrant_lab_box: "{{ lookup('ansible.builtin.env', 'VAGRANT_BOX') }}"
vagrant_lab_image_checksum: ""
vagrant_lab_ubuntu_images: https://cloud-images.ubuntu.com/releases
vagrant_lab_receiver_cpus: 4
vagrant_lab_receiver_memory: 3072
vagrant_lab_sender_cpus: 2
vagrant_lab_sender_memory: 1024
vagrant_lab_extra_mirrors: []
vagrant_lab_extra_packages: []
