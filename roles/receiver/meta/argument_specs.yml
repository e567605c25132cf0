---
argument_specs:
  main:
    short_description: Make a host a tuned Suricata receiver
    description:
      - Runs the roles C(test_nic), C(tuning), C(kernel) and C(suricata_build), whose variables apply too.
      - Run it as root. It starts no sensor.
    options: &options
      receiver_interfaces: {type: list, elements: str, description: The test interfaces; C(test_interfaces) by default.}
      receiver_tuning: {type: str, default: none, description: The tuning that the host keeps between sweeps.}
      receiver_kernel_minimum: {type: str, default: "", description: "The oldest kernel that will do; by default, what the tuning's XDP needs."}
      receiver_kernel_arguments: {type: list, elements: str, default: [], description: Kernel arguments beside the tuning's.}
      receiver_described: {type: dict, description: "What module C(host_info) has just returned, to spare C(check) a task."}
      test_interfaces: {type: list, elements: str, description: The inventory's name for O(receiver_interfaces).}
      allow_reboot: {type: bool, description: The inventory's name for O(kernel_allow_reboot).}
      kernel_allow_reboot: {type: bool, description: As in role C(kernel). A tuning isolates CPUs only where this is true.}
      kernel_package: {type: str, description: As in role C(kernel).}
      test_nic_mtu: {type: raw, description: As in role C(test_nic).}
      tuning_profiles: {type: dict, description: As in role C(tuning).}
  tune:
    short_description: Bring the kernel, the NICs and the CPUs to the tuning, and install no Suricata
    options: *options
  check:
    short_description: Print wanted against actual, and fail on drift
    description: Changes nothing.
    options: *options
