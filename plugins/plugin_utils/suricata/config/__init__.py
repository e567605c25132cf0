"""A cell's suricata.yaml: the base, what the template sets, and the config.KEY factors."""
