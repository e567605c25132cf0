---
__embedded_lab_dir: /var/lib/suribench-labs/{{ embedded_lab_name }}
__embedded_lab_access: "{{ __embedded_lab_dir }}/access"
__embedded_lab_addresses:
  receiver: 198.18.255.1
  sender: 198.18.255.2
__embedded_lab_hosts: "{{ __embedded_lab_addresses | list }}"
# Each cable's ends, at the receiver and at the sender. Management is last: once SSH answers, the lab is whole.
__embedded_lab_cables:
  - [rx0, tx0]
  - [rx1, tx1]
  - [mgmt0, mgmt0]
