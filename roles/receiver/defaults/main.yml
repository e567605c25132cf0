---
receiver_interfaces: "{{ test_interfaces }}"
receiver_tuning: none
receiver_kernel_minimum: ""
receiver_kernel_arguments: []
