---
# SEPTun Mark I: one queue, whose IRQ has a core to itself. The kernel spreads the flows over pinned workers.
layout: irq_core
isolate: true
cluster_type: cluster_flow
rss_queues: 1
nic_ring: 512
coalescing: {adaptive: true, usecs: 100}
governor: performance
# The guide's C3. States are numbered differently on each CPU: on Xeons since Skylake, the third is C6.
max_cstate: 80us
config:
  af-packet.tpacket-v3: true
  af-packet.mmap-locked: true
  af-packet.block-size: 393216
  stream.bypass: true
  stream.reassembly.depth: 1mb
scaled_config:
  af-packet.ring-size: 400000
