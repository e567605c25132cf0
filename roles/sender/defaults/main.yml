---
sender_interfaces: "{{ test_interfaces | default(undef('Name the test interfaces in test_interfaces or sender_interfaces.')) }}"
