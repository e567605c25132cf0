---
argument_specs:
  main:
    short_description: Install Docker, and make images from the host's own files
    description: Run it as root. The daemon runs during trials only, apart from any of the host's own, and changes no firewall rule.
    options:
      docker_runtime_images:
        description: The images to make, as M(suribench.lab.setup_images) takes them.
        type: dict
        default: {}
  enter:
    short_description: Start the container of one trial
    description: Follows M(suribench.lab.setup_prepare), which starts the daemon. M(suribench.lab.trial_reset) ends both.
    options:
      docker_runtime_engine: {type: dict, required: true, description: The C(engine) that M(suribench.lab.setup_prepare) was given.}
      docker_runtime_prepared: {type: dict, required: true, description: What it returned.}
