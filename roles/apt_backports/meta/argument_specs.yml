---
argument_specs:
  main:
    short_description: Enable the distribution's backports, and name them in the fact apt_backports_release
    description: Installs and upgrades nothing. Pass the fact as C(packages_release) to take a package from there.
    options: {}
