---
argument_specs:
  main:
    short_description: Run suricata-update on the controller, and name the rules' folder in the fact suricata_update_rules
    description: It runs once for each combination of these settings. Delete the folder to fetch newer rules.
    options:
      suricata_update_sources:
        description: Names from suricata-update's index, URLs, and files or archives on the controller.
        type: list
        elements: str
        default: [et/open]
      suricata_update_enable:
        description: Lines of C(enable.conf), such as a signature's id, C(group:NAME) or C(re:PATTERN).
        type: list
        elements: raw
        default: []
      suricata_update_disable:
        description: Lines of C(disable.conf).
        type: list
        elements: raw
        default: []
      suricata_update_modify:
        description: Lines of C(modify.conf).
        type: list
        elements: str
        default: []
      suricata_update_version:
        description: The Suricata version to fetch rules for. All builds of a matrix get the same rules.
        type: str
        default: 7.0.10
      suricata_update_cache:
        description: Where the rules are kept. By default, C(suribench) in the user's cache.
        type: path
