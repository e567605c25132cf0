---
argument_specs:
  main:
    short_description: Make test interfaces quiet and transparent
    description:
      - Run it as root. It installs ethtool, brings the interfaces up and promiscuous, and turns off IPv6, ARP, offloads and pause frames.
      - Refuses an interface that is missing, or carries the SSH connection or a default route.
      - Leaves queues, RSS, rings and coalescing to role C(tuning), so the two roles can run in any order.
    options:
      test_nic_names:
        description: The test interfaces.
        type: list
        elements: str
        required: true
      test_nic_mtu:
        description: Their MTU. Unset, they keep the one that they were found with.
        type: raw
