---
__lab_access_dir: "{{ lab_access_dir | expanduser | realpath }}"
__lab_access_root: "{{ lab_access_root | expanduser | realpath }}"
__lab_access_hosts: "{{ [lab_access_hosts] | flatten }}"
__lab_access_mirrors: "{{ [lab_access_mirrors] | flatten }}"

# On each host's loopback.
__lab_access_socks: 127.0.0.1:10800
__lab_access_relay: 127.0.0.1:10801
__lab_access_apt_proxy: >-
  {{ lab_access_proxy | regex_replace('[^/@]+/?$', __lab_access_relay) if lab_access_proxy else 'socks5h://' ~ __lab_access_socks }}
