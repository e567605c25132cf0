/* The few parts of Linux's BPF interface that the filters use, so that they compile without any system header. */
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define INLINE static inline __attribute__((always_inline))
#define SECTION(name) __attribute__((section(name), used))

/* The filters are compiled for little-endian hosts. */
#define swap16 __builtin_bswap16
#define swap32 __builtin_bswap32

enum { MAP_HASH = 1, MAP_ARRAY = 2, MAP_PERCPU_HASH = 5, MAP_PERCPU_ARRAY = 6, MAP_CPUMAP = 16 };
enum { XDP_DROP = 1, XDP_PASS = 2, XDP_REDIRECT = 4 };

/* libbpf reads a map's attributes from the lengths of these arrays in the type information. */
#define MAP(name, kind, key, value, entries) \
    struct {                                 \
        int (*type)[kind];                   \
        int (*key_size)[sizeof(key)];        \
        int (*value_size)[sizeof(value)];    \
        int (*max_entries)[entries];         \
    } name SECTION(".maps")

struct xdp_md {
    u32 data, data_end;
};

struct __sk_buff {
    u32 len, pkt_type, mark, queue_mapping, protocol, vlan_present, vlan_tci;
};

static void *(*const map_lookup)(void *map, const void *key) = (void *)1;
static u64 (*const monotonic_ns)(void) = (void *)5;
static long (*const skb_load_bytes)(const void *skb, u32 offset, void *to, u32 length) = (void *)26;
static long (*const redirect_map)(void *map, u64 key, u64 flags) = (void *)51;

char program_license[] SECTION("license") = "GPL";
