---
name: Vagrant tests on Ubuntu

"on":
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  vagrant:
    name: ${{ matrix.box }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        box: [cloud-image/ubuntu-22.04, cloud-image/ubuntu-24.04]
    env:
      VAGRANT_BOX: ${{ matrix.box }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Ask for the HWE kernel, since virtio has RSS only from Linux 5.18
        if: endsWith(matrix.box, '22.04')
        run: |
          mkdir -p inventory/vagrant/host_vars
          echo 'kernel_package: linux-image-generic-hwe-22.04' >inventory/vagrant/host_vars/vagrant-receiver.yml

      - name: Run the Vagrant tests
        run: make test-vagrant

      - name: Show libvirt's logs and the guests' consoles
        if: failure()
        run: sudo find /var/lib/suribench-labs/vagrant/private/root/var/log/libvirt -name '*.log' -exec tail -v -n 100 {} +
