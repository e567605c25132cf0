---
argument_specs:
  main:
    short_description: Enable the distribution's backports, and name them in the fact apt_backports_release
    description: Run it as root. It installs and upgrades nothing. Pass the fact as C(packages_release) to take a package from there.
    options: {}
  restore:
    short_description: Take the backports out of apt's sources, unless the host had them before
    description: Packages that came from there stay.
    options: {}
