---
# Ubuntu's generic perf works on its other kernels too, but that of 20.04 is too old.
__profilers_ubuntu_perf: linux-tools-generic{{ '-hwe-20.04' if ansible_facts.distribution_version == '20.04' else '' }}
# seccomp translates the numbers of system calls.
__profilers_packages: ["{{ __profilers_ubuntu_perf if ansible_facts.distribution == 'Ubuntu' else 'linux-perf' }}", seccomp]
