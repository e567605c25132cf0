---
# SEPTun Mark II: symmetric RSS gives each worker a queue of its own, and XDP drops bypassed flows in the driver.
extends: septun1
layout: irq_per_worker
cluster_type: cluster_qm
rss_key: symmetric
rss_queues: null
hash_fields: sdfn
xdp: driver
config:
  af-packet.block-size: 1048576
  stream.checksum-validation: false
  flow-timeouts.default.new: 3
  flow-timeouts.default.established: 30
  flow-timeouts.default.closed: 0
  flow-timeouts.default.bypassed: 20
  flow-timeouts.default.emergency-new: 1
  flow-timeouts.default.emergency-established: 10
  flow-timeouts.default.emergency-closed: 0
  flow-timeouts.default.emergency-bypassed: 5
  flow-timeouts.tcp.new: 3
  flow-timeouts.tcp.established: 30
  flow-timeouts.tcp.closed: 1
  flow-timeouts.tcp.bypassed: 25
  flow-timeouts.tcp.emergency-new: 1
  flow-timeouts.tcp.emergency-established: 10
  flow-timeouts.tcp.emergency-closed: 0
  flow-timeouts.tcp.emergency-bypassed: 5
  flow-timeouts.udp.new: 3
  flow-timeouts.udp.established: 30
  flow-timeouts.udp.bypassed: 20
  flow-timeouts.udp.emergency-new: 1
  flow-timeouts.udp.emergency-established: 10
  flow-timeouts.udp.emergency-bypassed: 5
  flow-timeouts.icmp.new: 2
  flow-timeouts.icmp.established: 30
  flow-timeouts.icmp.bypassed: 20
  flow-timeouts.icmp.emergency-new: 1
  flow-timeouts.icmp.emergency-established: 10
  flow-timeouts.icmp.emergency-bypassed: 5
scaled_config:
  af-packet.ring-size: 200000
  stream.memcap: 14gb
  stream.prealloc-sessions: 375000
  stream.reassembly.memcap: 20gb
  stream.reassembly.segment-prealloc: 200000
