---
argument_specs:
  main:
    short_description: Run the kernel and the kernel arguments that are asked for
    description:
      - Where the kernel is too old, it installs the distribution's newer one, HWE on Ubuntu and backports on Debian.
      - Our arguments follow the user's, from a GRUB drop-in. Those that are no longer asked for are removed.
      - It reboots if that is needed and allowed, and confirms what booted. Run it as root. A container refuses any change.
    options:
      kernel_minimum: &minimum {type: raw, default: "", description: 'The oldest version that will do, in quotes, such as C("5.10").'}
      kernel_package: &package {type: str, default: "", description: "A package whose kernel must run, even if a newer one is installed."}
      kernel_arguments: &arguments {type: list, elements: str, default: [], description: Arguments such as C(isolcpus=2-7).}
      kernel_allow_reboot: &allow {type: bool, description: "Whether the host may be rebooted; the inventory's C(allow_reboot), or false."}
      allow_reboot: &inventory {type: bool, description: The inventory's name for O(kernel_allow_reboot).}
      kernel_reboot_timeout: &timeout {type: int, default: 1200, description: Seconds to wait for the host after a reboot.}
  check:
    short_description: Show the kernel that is wanted against the one that runs, and fail if they differ
    options:
      kernel_minimum: *minimum
      kernel_package: *package
      kernel_arguments: *arguments
  restore:
    short_description: Remove our kernel arguments, boot the kernel that the host first ran, and remove those that we added
    options:
      kernel_allow_reboot: *allow
      allow_reboot: *inventory
      kernel_reboot_timeout: *timeout
  once:
    short_description: Boot an installed kernel and arguments once, leaving GRUB's default as it is
    options:
      kernel_once_release: {type: str, required: true, description: The kernel's full release.}
      kernel_once_arguments: {type: list, elements: str, default: [], description: All of our arguments.}
      kernel_once_home: {type: dict, required: true, description: "The C(host) that M(suribench.lab.host_info) returned on the host's own boot."}
      kernel_once_afresh: {type: bool, default: false, description: Whether to reboot even a host that already runs them.}
      kernel_allow_reboot: *allow
      allow_reboot: *inventory
      kernel_reboot_timeout: *timeout
  return:
    short_description: Reboot from such a boot into the kernel and arguments that the host had
    options:
      kernel_return_release: {type: str, required: true, description: The kernel that it ran.}
      kernel_allow_reboot: *allow
      allow_reboot: *inventory
      kernel_reboot_timeout: *timeout
