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
    name: Ubuntu ${{ matrix.release }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        release: ["22.04", "24.04"]
    env:
      RELEASE: ${{ matrix.release }}
      VAGRANT_BOX: ubuntu-${{ matrix.release }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # virtio has no RSS under 22.04's own kernel. And the tests of one-time boots need a second kernel.
      - name: Ask for the HWE kernel
        run: |
          mkdir -p inventory/vagrant/host_vars
          echo "kernel_package: linux-image-virtual-hwe-$RELEASE" >inventory/vagrant/host_vars/vagrant-receiver.yml

      - name: Run the Vagrant tests
        run: make test-vagrant

      - name: Show libvirt's logs and the guests' consoles
        if: failure()
        run: sudo find /var/lib/suribench-labs/vagrant/private/root/var/log/libvirt -name '*.log' -exec tail -v -n 100 {} +
