---
argument_specs:
  main:
    short_description: Install libvirt and QEMU, and make guests' disks from the host's own files
    description: Run it as root. The daemon runs during trials only, apart from any of the host's own, and changes no firewall rule.
    options:
      libvirt_runtime_images:
        description: The images to make, as M(suribench.lab._images) takes them.
        type: dict
        default: {}
  enter:
    short_description: Start the guest of one trial
    description: Follows the step V(prepare) of M(suribench.lab._engine), which starts the daemon. M(suribench.lab._reset) ends both.
    options:
      libvirt_runtime_engine: {type: dict, required: true, description: The C(engine) of the order that this step was given.}
      libvirt_runtime_prepared: {type: dict, required: true, description: What this step returned.}
