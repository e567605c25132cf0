---
receiver_interfaces: "{{ test_interfaces | default(undef('Name the test interfaces in test_interfaces or receiver_interfaces.')) }}"
receiver_tuning: none
receiver_kernel_minimum: ""
receiver_kernel_arguments: []
receiver_described: {}
