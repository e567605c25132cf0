"""What playbooks/check.yml makes of a host's survey."""
