/* Finds a frame's flow. With XDP defined, `frame` is an xdp_md; without, an sk_buff. */
#pragma once
#include "kernel.h"

enum { ETHERNET_LENGTH = 14, TYPE_IPV4 = 0x0800, TYPE_IPV6 = 0x86dd, TYPE_VLAN = 0x8100, TYPE_QINQ = 0x88a8 };
enum { TCP = 6, UDP = 17, VLAN_ID = 0x0fff, IS_FRAGMENT = 0x3fff };

/* Addresses and ports are in the wire's byte order. IPv4 uses the first word of an address. */
struct flow {
    u32 source[4], destination[4];
    u16 ports[2] __attribute__((aligned(4)));
    u16 vlans[2];
    u8 version; /* 4, 6, or 0 for a frame that is not IP */
    u8 protocol;
    u8 has_ports;
};

struct vlan_tag {
    u16 control, type;
} __attribute__((aligned(4)));

struct ipv4_header {
    u8 version_and_words, service;
    u16 length, id, fragment;
    u8 ttl, protocol;
    u16 checksum;
    u32 source, destination;
};

struct ipv6_header {
    u32 label;
    u16 length;
    u8 next, hops;
    u32 source[4], destination[4];
};

INLINE int load(void *frame, u32 offset, void *to, const u32 length)
{
#ifdef XDP
    struct xdp_md *xdp = frame;
    void *from = (void *)(long)xdp->data + offset;

    /* The verifier accepts a read only through the very register that was checked. */
    asm volatile("" : "+r"(from));
    if (from + length > (void *)(long)xdp->data_end)
        return 0;
    __builtin_memcpy(to, __builtin_assume_aligned(from, 4), length);
    return 1;
#else
    return skb_load_bytes(frame, offset, to, length) == 0;
#endif
}

INLINE void read_ports(void *frame, u32 offset, struct flow *flow)
{
    if (flow->protocol == TCP || flow->protocol == UDP)
        flow->has_ports = load(frame, offset, flow->ports, sizeof(flow->ports));
}

INLINE void read_ipv4(void *frame, u32 offset, struct flow *flow)
{
    struct ipv4_header header;

    if (!load(frame, offset, &header, sizeof(header)))
        return;
    flow->version = 4;
    flow->protocol = header.protocol;
    flow->source[0] = header.source;
    flow->destination[0] = header.destination;
    /* Only a first fragment has ports. Bypassing it alone would leave the others waiting in the engine. */
    if (!(swap16(header.fragment) & IS_FRAGMENT))
        read_ports(frame, offset + 4 * (header.version_and_words & 0x0f), flow);
}

INLINE void read_ipv6(void *frame, u32 offset, struct flow *flow)
{
    struct ipv6_header header;

    if (!load(frame, offset, &header, sizeof(header)))
        return;
    flow->version = 6;
    flow->protocol = header.next;
    __builtin_memcpy(flow->source, header.source, sizeof(header.source));
    __builtin_memcpy(flow->destination, header.destination, sizeof(header.destination));
    read_ports(frame, offset + sizeof(header), flow);
}

/* `type` is the EtherType of what starts at `offset`. The first `tags` of flow->vlans are already known. */
INLINE void read_flow(void *frame, u32 offset, u16 type, const int tags, struct flow *flow)
{
#pragma unroll
    for (int depth = tags; depth < 2; depth++) {
        struct vlan_tag tag;

        if ((type != TYPE_VLAN && type != TYPE_QINQ) || !load(frame, offset, &tag, sizeof(tag)))
            break;
        flow->vlans[depth] = swap16(tag.control) & VLAN_ID;
        type = swap16(tag.type);
        offset += sizeof(tag);
    }
    if (type == TYPE_IPV4)
        read_ipv4(frame, offset, flow);
    else if (type == TYPE_IPV6)
        read_ipv6(frame, offset, flow);
}

#ifndef XDP
INLINE void read_skb_flow(struct __sk_buff *skb, u32 offset, struct flow *flow)
{
    /* The kernel has taken the outer tag off the frame. */
    if (skb->vlan_present)
        flow->vlans[0] = skb->vlan_tci & VLAN_ID;
    read_flow(skb, offset, swap16(skb->protocol), 1, flow);
}
#endif

/* The same for both directions, and for fragments: it leaves the ports out. */
INLINE u32 hash_hosts(const struct flow *flow)
{
    u32 hash = 0;

#pragma unroll
    for (int word = 0; word < 4; word++) {
        hash = (hash + swap32(flow->source[word]) + swap32(flow->destination[word])) * 0x9e3779b1u;
        hash ^= hash >> 15;
    }
    return hash;
}
