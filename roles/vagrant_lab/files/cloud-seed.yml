---
# With no other datasource, cloud-init asks no metadata service. Its ds-identify needs the list on one line.
datasource_list: [NoCloud]
datasource:
  NoCloud:
    meta-data:
      instance-id: suribench
    user-data: |
      #cloud-config
      users:
        - name: vagrant
          shell: /bin/bash
          sudo: ALL=(ALL) NOPASSWD:ALL
          ssh_authorized_keys:
            - VAGRANT_KEY
      # The lab brings a host key of its own, and an RSA key is slow to make under emulation.
      ssh_genkeytypes: [ed25519]
