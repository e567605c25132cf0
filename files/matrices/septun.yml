# What each step of SEPTun buys. It needs a NIC with RSS and XDP; see docs/studies.md.
# This rate suits the Vagrant lab under emulation; on hardware, copy the file and raise pps, load and loops.
repetitions: 6
matrix:
  pps: 1000
  include:
    - {tuning: none}
    - {tuning: septun1}
    - {tuning: septun2, rss_key: symmetric, xdp: driver}
    - {tuning: septun2, rss_key: symmetric, xdp: soft}
    - {tuning: septun2, rss_key: symmetric, xdp: none}
    - {tuning: septun2, rss_key: driver, xdp: none}
    - {tuning: cpumap}
