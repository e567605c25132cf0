---
argument_specs:
  main:
    short_description: Apply a tuning, and keep it over reboots
    description:
      - Run it as root. It sets the test interfaces' queues, RSS, rings and IRQs, and the CPUs' governor and C-states.
        What an earlier tuning changed and this one does not ask for returns to its original.
      - Also applies what role C(test_nic) does, so a sender with tuning V(none) keeps that over reboots too.
        Neither role undoes the other.
      - Kernel arguments are left to role C(kernel). They are the C(kernel_args) of P(suribench.lab.plan_tuning#filter).
    options: &options
      tuning_nics:
        description: The test interfaces.
        type: list
        elements: str
        required: true
      tuning_profile:
        description: V(none), V(septun1), V(septun2), V(cpumap), or a name in O(tuning_profiles).
        type: str
        default: none
      tuning_profiles:
        description: Your own tunings, by name.
        type: dict
        default: {}
      tuning_host:
        description: What M(suribench.lab.host_info) has just returned for these interfaces. By default the role asks.
        type: dict
        default: {}
      tuning_mtu:
        description: The MTU to check and to keep over reboots. Give it the value of C(test_nic_mtu).
        type: raw
      tuning_sends:
        description: Whether the interfaces send the traffic, and so get a qdisc that neither reorders nor drops frames.
        type: bool
        default: false
      tuning_persist:
        description: Whether a systemd unit applies the tuning at each boot.
        type: bool
        default: true
  check:
    short_description: Print wanted against actual, and fail on drift
    description: Changes nothing.
    options: *options
  restore:
    short_description: Return every NIC, IRQ and CPU setting to its saved original
    description: Undoes role C(test_nic) too, and removes the boot unit. It puts back all that it can, and then fails with the rest.
    options: {}
