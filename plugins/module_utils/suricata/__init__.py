"""What is particular to Suricata on a host."""
