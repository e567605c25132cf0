/* The tables in which Suricata names the flows to bypass. It finds them by name, and fixes their layout. */
#pragma once
#include "flow.h"

#ifdef OFFLOAD
/* A NIC that runs the filter has no per-CPU maps. */
#define TABLE MAP_HASH
#define COUNTERS MAP_ARRAY
#define ADD(counter, amount) __sync_fetch_and_add(&(counter), amount)
#else
#define TABLE MAP_PERCPU_HASH
#define COUNTERS MAP_PERCPU_ARRAY
#define ADD(counter, amount) ((counter) += (amount))
#endif

#ifdef SURICATA_4
struct key_tail {
    u32 protocol;
};
#define KEY_TAIL(flow) {(flow)->protocol}
#else
/* Some releases add a third VLAN. The kernel reads only as much of their key as the table has, so this fits all. */
struct key_tail {
    u16 is_tcp : 1, outer_vlan : 15, inner_vlan;
};
#define KEY_TAIL(flow) {(flow)->protocol == TCP, (flow)->vlans[0], (flow)->vlans[1]}
#endif

struct key_v4 {
    u32 source, destination;
    u16 ports[2];
    struct key_tail tail;
};

struct key_v6 {
    u32 source[4], destination[4];
    u16 ports[2];
    struct key_tail tail;
};

/* Suricata deletes a flow whose entry has stopped changing. */
struct activity {
#ifdef SURICATA_4
    u64 seen_ns;
#endif
    u64 packets, bytes;
};

struct total {
    u64 packets, bytes;
};

MAP(flow_table_v4, TABLE, struct key_v4, struct activity, 32768);
MAP(flow_table_v6, TABLE, struct key_v6, struct activity, 32768);
/* Our count of bypassed frames. Unlike the tables, it forgets nothing. module_utils/suricata/xdp.py reads it. */
MAP(bypassed_total, COUNTERS, u32, struct total, 1);

/* Suricata writes keys in the wire's byte order for XDP, and in the host's for a socket filter. */
#ifdef XDP
#define KEY_WORD(word) (word)
#define KEY_PORTS(flow) {(flow)->ports[0], (flow)->ports[1]}
#else
#define KEY_WORD(word) swap32(word)
#define KEY_PORTS(flow) {swap16((flow)->ports[0]), swap16((flow)->ports[1])}
#endif
#define KEY_ADDRESS(words) {KEY_WORD(words[0]), KEY_WORD(words[1]), KEY_WORD(words[2]), KEY_WORD(words[3])}

INLINE struct activity *find_bypassed(const struct flow *flow)
{
    if (flow->version == 4) {
        struct key_v4 key = {KEY_WORD(flow->source[0]), KEY_WORD(flow->destination[0]), KEY_PORTS(flow), KEY_TAIL(flow)};

        return map_lookup(&flow_table_v4, &key);
    }
    struct key_v6 key = {KEY_ADDRESS(flow->source), KEY_ADDRESS(flow->destination), KEY_PORTS(flow), KEY_TAIL(flow)};

    return map_lookup(&flow_table_v6, &key);
}

/* Says whether the frame is to be bypassed, and counts it if so. */
INLINE int bypass(const struct flow *flow, u64 length)
{
    const u32 first = 0;
    struct activity *activity = flow->has_ports ? find_bypassed(flow) : 0;

    if (!activity)
        return 0;
    struct total *total = map_lookup(&bypassed_total, &first);

    if (!total)
        return 0;
#ifdef SURICATA_4
    activity->seen_ns = monotonic_ns();
#endif
    ADD(activity->packets, 1);
    ADD(activity->bytes, length);
    ADD(total->packets, 1);
    ADD(total->bytes, length);
    return 1;
}
