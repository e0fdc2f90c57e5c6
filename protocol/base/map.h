/*
 * A hash map from 64-bit keys to 32-bit values, with linear probing. It does not defend itself
 * against chosen keys: key it by our own numbers, or by a keyed hash of what a peer sent.
 */
#pragma once

#include "protocol/base/common.h"

#define MAP_NONE UINT32_MAX /* no entry; it cannot be stored */

struct map_entry {
    uint64_t key;
    uint32_t value_plus_one; /* 0: empty */
} __attribute__((packed));

/* All zero is an empty map that grows on the heap. */
struct map {
    struct map_entry *entries;
    uint32_t capacity, count;
    bool fixed;
};

/* A map that never allocates, in `map_fixed_bytes(most)` zeroed bytes of the caller's. */
size_t map_fixed_bytes(uint32_t most);
struct map map_fixed(void *memory, uint32_t most);

uint32_t map_get(const struct map *map, uint64_t key);

/* Adds or replaces. False when out of memory, or when a fixed map is full. */
bool map_put(struct map *map, uint64_t key, uint32_t value);

void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);
