---
argument_specs:
  main:
    short_description: Make a host a traffic sender
    description:
      - Run it as root.
      - Installs tcpreplay, and makes the test interfaces quiet, with offloads and pause frames off, over reboots too.
      - Replaces a default qdisc that would reorder or drop frames, such as fq_codel, by C(pfifo_fast).
    options: &options
      sender_interfaces: {type: list, elements: str, description: The test interfaces; C(test_interfaces) by default.}
      test_interfaces: {type: list, elements: str, description: The inventory's name for O(sender_interfaces).}
      test_nic_mtu: {type: raw, description: As in role C(test_nic).}
  check:
    short_description: Print wanted against actual, and fail on drift
    description: Changes nothing.
    options: *options
