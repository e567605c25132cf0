/* For ebpf-filter-file: keeps bypassed flows out of the capture ring. */
#include "bypass.h"

enum { KEEP_NOTHING = 0, KEEP_ALL = -1 };

SECTION("filter") int suribench_sock(struct __sk_buff *skb)
{
    struct flow flow = {};
    u32 removed_tag = skb->vlan_present ? sizeof(struct vlan_tag) : 0;

    read_skb_flow(skb, ETHERNET_LENGTH, &flow);
    return bypass(&flow, skb->len + removed_tag) ? KEEP_NOTHING : KEEP_ALL;
}
