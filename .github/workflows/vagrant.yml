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

      - name: Run the Vagrant tests
        run: make test-vagrant

      - name: Show libvirt's logs and the guests' consoles
        if: failure()
        run: sudo find /var/lib/suribench-labs/vagrant/private/root/var/log/libvirt -name '*.log' -exec tail -v -n 100 {} +
