#include "tests/sim/simulator/items.h"

#include <stdlib.h>

#include "tests/sim/simulator/history.h"

static uint64_t full_key(uint32_t actor, int property, uint64_t key)
{
    return key + (uint64_t)actor * REF_PROPERTIES + (uint64_t)property;
}

uint32_t inventory_find(const struct inventory *inventory, uint32_t actor, int property,
                        uint64_t key)
{
    uint32_t number = map_get(&inventory->by_key, full_key(actor, property, key));
    return number == MAP_NONE ? 0 : number;
}

struct item *inventory_add(struct inventory *inventory, uint32_t actor, int property, uint64_t key)
{
    uint32_t number = ++inventory->last;
    GROW(inventory->items, inventory->capacity, number + 1);
    inventory->items[number].next = inventory->first[actor][property];
    inventory->first[actor][property] = number;
    map_put(&inventory->by_key, full_key(actor, property, key), number);
    return &inventory->items[number];
}

void inventory_free(struct inventory *inventory)
{
    for (uint32_t number = 1; number <= inventory->last; number++)
        free(inventory->items[number].versions);
    free(inventory->items);
    map_free(&inventory->by_key);
}

void item_write(struct item *item, uint32_t commit, uint32_t value)
{
    GROW(item->versions, item->capacity, item->count + 1);
    item->versions[item->count++] = (struct version){commit, value};
}

uint32_t item_version_at(const struct item *item, uint32_t commit)
{
    uint32_t version = item->count - 1;
    while (item->versions[version].commit > commit)
        version--;
    return version;
}
