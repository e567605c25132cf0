---
# Settings for your site go here. Each default is in its role: `ansible-doc -t role suribench.lab.ROLE` lists them.
#
# test_nic_mtu: 9000
# receiver_tuning: septun2
{}
