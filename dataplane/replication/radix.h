/* A stable sort in linear time, by short keys. */
#pragma once

#include "protocol/base/common.h"

static inline uint64_t radix_entry(uint32_t key, uint32_t value)
{
    return (uint64_t)key << 32 | value;
}

/*
 * Sorts by the low `key_bytes` of each key, lowest first. `entries` has room for twice `count`, and
 * the result is in one half or the other.
 */
static inline uint64_t *radix_sort(uint64_t *entries, uint32_t count, unsigned key_bytes)
{
    uint64_t *from = entries, *to = entries + count;
    for (unsigned shift = 32; shift < 32 + 8 * key_bytes; shift += 8) {
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(uint8_t)(from[i] >> shift) + 1]++;
        for (size_t bucket = 1; bucket < COUNT_OF(starts); bucket++)
            starts[bucket] += starts[bucket - 1];
        for (uint32_t i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i] >> shift)]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}
