---
argument_specs:
  main:
    short_description: Install the packages that are missing, and start no service
    options:
      packages_names:
        description: Names of Debian or Ubuntu packages.
        type: list
        elements: str
        default: []
      packages_release:
        description: The release to prefer for what is missing, such as C(trixie-backports).
        type: str
        default: ""
