"""What a host does during a trial."""
