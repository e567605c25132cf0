---
# The module says whether ethtool is there, which spares a ready host a task.
- name: Set up the test interfaces
  suribench.lab.nic: &link
    names: "{{ test_nic_names }}"
    mtu: "{{ test_nic_mtu or omit }}"
    quiet: true
    promiscuous: true
    offloads: false
    pause: false
    optional: [offloads, pause]
    keep: [queues, rss_key, hash_fields, ring, coalescing]
  register: __test_nic_link

- name: Finish the job on a host that lacked ethtool
  when: not __test_nic_link.ethtool and not ansible_check_mode
  block:
    - name: Install ethtool
      suribench.lab.apt_packages:
        names: [ethtool]

    - name: Turn off offloads and pause frames
      suribench.lab.nic: *link
