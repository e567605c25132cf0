---
argument_specs:
  main:
    short_description: Install the packages that are missing, and start no service
    description: Run it as root. It installs no recommended package and removes none.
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
