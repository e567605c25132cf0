---
test_nic_mtu: null
