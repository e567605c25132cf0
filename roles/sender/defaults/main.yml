---
sender_interfaces: "{{ test_interfaces }}"
