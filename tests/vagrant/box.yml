---
# Emulated guests take three minutes to install these. tests/lab has bare hosts install them.
vagrant_lab_extra_packages: [docker-cli, docker.io, ethtool, python3-numpy, python3-requests, tcpreplay]
