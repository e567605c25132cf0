/* For xdp-filter-file: drops bypassed flows, and spreads the rest over the CPUs of xdp-cpu-redirect. */
#define XDP
#include "bypass.h"

/* A kernel that was built for fewer CPUs refuses the map. plugin_utils/tuning/xdp.py has the same number. */
enum { MAX_CPUS = 256 };

/* Suricata fills these, and logs an error if it finds no cpus_count. */
MAP(cpus_count, MAP_ARRAY, u32, u32, 1);

#ifndef OFFLOAD
MAP(cpus_available, MAP_ARRAY, u32, u32, MAX_CPUS);
MAP(cpu_map, MAP_CPUMAP, u32, u32, MAX_CPUS);

INLINE int deliver(const struct flow *flow)
{
    u32 index = 0;
    u32 *count = map_lookup(&cpus_count, &index);

    if (!count || !*count)
        return XDP_PASS;
    index = hash_hosts(flow) % *count;
    u32 *cpu = map_lookup(&cpus_available, &index);

    return cpu && redirect_map(&cpu_map, *cpu, 0) == XDP_REDIRECT ? XDP_REDIRECT : XDP_PASS;
}
#else
#define deliver(flow) XDP_PASS
#endif

SECTION("xdp") int suribench_xdp(struct xdp_md *xdp)
{
    void *start = (void *)(long)xdp->data, *end = (void *)(long)xdp->data_end;
    struct flow flow = {};

    if (start + ETHERNET_LENGTH > end)
        return XDP_PASS;
    read_flow(xdp, ETHERNET_LENGTH, swap16(*(u16 *)(start + ETHERNET_LENGTH - 2)), 0, &flow);
    return bypass(&flow, end - start) ? XDP_DROP : deliver(&flow);
}
