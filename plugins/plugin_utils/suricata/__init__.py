"""What is particular to Suricata on the controller: its builds, its rules and its configuration."""
