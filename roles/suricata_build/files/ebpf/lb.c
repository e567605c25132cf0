/* For ebpf-lb-file: gives all traffic between two hosts to one capture thread. */
#include "flow.h"

SECTION("loadbalancer") int suribench_lb(struct __sk_buff *skb)
{
    struct flow flow = {};

    /* Here, unlike in a socket filter, the frame starts after its Ethernet header. */
    read_skb_flow(skb, 0, &flow);
    return hash_hosts(&flow);
}
