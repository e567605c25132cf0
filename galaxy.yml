---
namespace: suribench
name: lab
version: 0.1.0
readme: README.md
description: Provision Suricata receivers and traffic senders, run a test matrix on them and summarize the logs
authors:
  - The suribench maintainers
license:
  - GPL-3.0-or-later
tags: [networking, security, linux, suricata, benchmark]
dependencies:
  community.docker: ">=4.0.0"
  community.libvirt: ">=1.3.0"
# The build does not read .gitignore. ansible.cfg, inventory/ and analysis/ must ship: plugins read them.
build_ignore:
  - .*
  - "*/.*"
  - "*.egg-info"
  - "*.mk"
  - "*.pcap*"
  - "*.tar.gz"
  - "*venv*"
  - analysis/build
  - analysis/dist
  - benchmarks
  - collections
  - Makefile
  - pyproject.toml
  - requirements*.txt
  - results*
  - tests
