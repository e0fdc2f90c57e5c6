/* A kit: what an equipped player has besides its pose. That is a sheet of stats, and an inventory.
 */
#pragma once

#include "bench/dice.h"
#include "bench/workload/pose.h"

enum {
    STATS = 40 - POSE_PROPERTIES,
    INVENTORY_ITEMS = 20,

    /* The properties that follow a pose's. */
    KIT_FIRST_STAT = POSE_PROPERTIES,
    KIT_INVENTORY = KIT_FIRST_STAT + STATS,
    KIT_PROPERTIES,
};

/* Each stat has a *code* for each of its values, and this one where a replica has none. */
#define STAT_ABSENT UINT32_MAX

struct sheet {
    uint32_t codes[STATS];
};

/* No key is used twice, and `uses` only rises, so that no two states of an item are alike. */
struct item {
    uint32_t key;
    uint16_t kind, uses;
};

struct kit {
    struct sheet sheet;
    struct item items[INVENTORY_ITEMS]; /* by item_place() */
};

/* All the properties of an equipped player. */
void kit_describe(struct throng_property_spec properties[KIT_PROPERTIES]);

struct kit kit_make(struct dice *dice);

/* One frame. Six stats change in each, and another stat and an item about once a second. */
void kit_step(struct kit *kit, struct dice *dice, double tick_s);

bool stat_is_secret(uint32_t stat);

enum {
    STAT_TEXT_BYTES = sizeof "ffffffff"
};

/* A string's value borrows `text`. */
struct throng_value stat_value(uint32_t stat, uint32_t code, char text[STAT_TEXT_BYTES]);
uint32_t stat_code(uint32_t stat, const struct throng_value *value);

enum item_field {
    ITEM_KIND,
    ITEM_USES,
    ITEM_FIELDS,
};

/* The result borrows `fields`. */
struct throng_item item_value(const struct item *item, struct throng_value fields[ITEM_FIELDS]);
struct item item_read(const struct throng_item *value);

static inline uint32_t item_place(const struct item *item)
{
    return item->key % INVENTORY_ITEMS;
}

static inline bool item_equal(const struct item *a, const struct item *b)
{
    return a->key == b->key && a->kind == b->kind && a->uses == b->uses;
}
