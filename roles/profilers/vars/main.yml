---
# Ubuntu's generic perf works on its other kernels too, but that of 20.04 is too old.
__profilers_ubuntu_perf: linux-tools-generic{{ '-hwe-20.04' if ansible_facts.distribution_version == '20.04' else '' }}
# From 26.04, Ubuntu packages perf as Debian does.
__profilers_is_older_ubuntu: "{{ ansible_facts.distribution == 'Ubuntu' and ansible_facts.distribution_version is version('26.04', '<') }}"
# seccomp translates the numbers of system calls.
__profilers_packages: ["{{ __profilers_ubuntu_perf if __profilers_is_older_ubuntu else 'linux-perf' }}", seccomp]
