---
argument_specs:
  main:
    short_description: Install the programs that profiled trials need
    description: Run it as root. It refuses a host whose perf cannot profile.
    options:
      profilers_kinds:
        description: The values of the factor C(profile) that the host will run.
        type: list
        elements: str
        choices: [none, cpu, syscalls]
        default: []
