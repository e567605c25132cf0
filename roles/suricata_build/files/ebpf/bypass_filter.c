/* For ebpf-filter-file: keeps bypassed flows, and frames that are not the replay's, out of the capture ring. */
#include "bypass.h"

enum { KEEP_NOTHING = 0, KEEP_ALL = -1 };

/* A socket has one filter, so this one also does the job of bpf-filter. The address is SOURCE_MAC in frames.py. */
INLINE int is_replayed(struct __sk_buff *skb)
{
    u16 source[3] = {};

    return load(skb, 6, source, sizeof(source)) && source[0] == swap16(0x0253) && source[1] == swap16(0x4200) &&
           source[2] == swap16(0x0001);
}

SECTION("filter") int suribench_sock(struct __sk_buff *skb)
{
    struct flow flow = {};
    u32 removed_tag = skb->vlan_present ? sizeof(struct vlan_tag) : 0;

    if (!is_replayed(skb))
        return KEEP_NOTHING;
    read_skb_flow(skb, ETHERNET_LENGTH, &flow);
    return bypass(&flow, skb->len + removed_tag) ? KEEP_NOTHING : KEEP_ALL;
}
