---
# SEPTun Mark II for NICs without symmetric RSS: one core takes the IRQ, and XDP sends each flow on to a worker's CPU.
extends: septun2
layout: irq_core
cluster_type: cluster_cpu
cpu_redirect: true
rss_key: null
# On several queues, the two directions of a flow could overtake each other.
rss_queues: 1
hash_fields: null
