/*
 * The reference model's bulk: every value that each *item* has had. An item is one key of one
 * actor's collection, or with key 0 any other bulk property.
 */
#pragma once

#include "protocol/base/map.h"
#include "tests/sim/simulator/reference.h"

struct version {
    uint32_t commit; /* it stands from this one until the next version's */
    uint32_t value;  /* 0 while the key is not there */
};

struct item {
    uint32_t next;            /* of the same property, or 0 */
    struct version *versions; /* the first is from before its actor's spawn */
    uint32_t count, capacity;
};

/* All zero is empty. Items are numbered from 1. */
struct inventory {
    struct item *items;
    uint32_t last, capacity;
    uint32_t first[REF_ACTORS][REF_PROPERTIES];
    struct map by_key;
};

#define FOR_EACH_ITEM(number, inventory, actor, property)               \
    for (uint32_t number = (inventory)->first[actor][property]; number; \
         (number) = (inventory)->items[number].next)

/* `key` is a fingerprint. The first gives 0 for an item that has never been. */
uint32_t inventory_find(const struct inventory *inventory, uint32_t actor, int property,
                        uint64_t key);
struct item *inventory_add(struct inventory *inventory, uint32_t actor, int property, uint64_t key);
void inventory_free(struct inventory *inventory);

void item_write(struct item *item, uint32_t commit, uint32_t value);

/* Its latest. `item` may be NULL, for one that has never been. */
static inline uint32_t item_value(const struct item *item)
{
    return item && item->count ? item->versions[item->count - 1].value : 0;
}

/* The number of the version that a commit left. */
uint32_t item_version_at(const struct item *item, uint32_t commit);
