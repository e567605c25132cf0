---
packages_names: []
packages_release: ""
