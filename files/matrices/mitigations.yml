# What the kernel's mitigations of CPU vulnerabilities cost Suricata. It reboots the receiver;
# see docs/reference/receiver.md.
# This rate suits the Vagrant lab under emulation; on hardware, copy the file and raise pps, load and loops.
repetitions: 6
matrix:
  kernel_args: [mitigations=auto, mitigations=off]
  pps: 1000
  # To count the system calls, each of which pays for page table isolation:
  # profile: [none, syscalls]
