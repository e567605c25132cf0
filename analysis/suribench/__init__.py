"""Tables and reports from Suricata benchmark logs."""
