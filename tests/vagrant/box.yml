---
# Emulated guests take five minutes to install these. tests/lab has bare hosts install them.
vagrant_lab_extra_packages:
  - [docker-cli, docker.io, ethtool, python3-numpy, python3-requests, tcpreplay]
  # What Suricata's package depends on.
  - [libevent-2.1-7t64, libevent-pthreads-2.1-7t64, libhiredis1.1.0, libhyperscan5, libjansson4, libluajit-5.1-2]
  - [libmagic1t64, libmaxminddb0, libnet1, libnetfilter-log1, libnetfilter-queue1, libnuma1, librte-net-bond25]
  - [libxdp1, libyaml-0-2, patchelf]
