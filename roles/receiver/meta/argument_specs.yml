---
argument_specs:
  main:
    short_description: Make a host a tuned Suricata receiver
    description:
      - Runs the roles C(test_nic), C(tuning), C(kernel) and C(suricata_build), whose variables apply too.
      - Starts no sensor.
    options: &options
      receiver_interfaces: {type: list, elements: str, description: The test interfaces; C(test_interfaces) by default.}
      receiver_tuning: {type: str, default: none, description: The tuning profile that the host keeps between sweeps.}
      receiver_kernel_minimum: {type: str, default: "", description: "The oldest kernel that will do; by default, what the profile's XDP needs."}
      receiver_kernel_arguments: {type: list, elements: str, default: [], description: Kernel arguments beside the profile's.}
  check:
    short_description: Print wanted against actual, and fail on drift
    description: Changes nothing.
    options: *options
