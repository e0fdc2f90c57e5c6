/*
 * An actor's bulk properties, and what has changed in them.
 *
 * Each key has three *versions* of its item: the draft, the held one and the *base*, which is what
 * the appliance has. Equal versions share their memory, and a key with none is forgotten. So there
 * are at most three times `max_count` keys, however long the feed is full.
 */
#pragma once

#include "protocol/schema/items.h"
#include "sdk/server/state/roster.h"

/* `key` is a stored key, or an item that begins with one. A plain property ignores it. */
const struct stored_item *bulk_find(const struct roster_actor *actor,
                                    const struct property *property, const uint8_t *key);
uint32_t bulk_count(const struct roster_actor *actor, const struct property *property);

/* Walks the draft: start with `*cursor` at 0, and stop at NULL. */
const struct stored_item *bulk_next(const struct roster_actor *actor,
                                    const struct property *property, uint32_t *cursor);

/* These change the draft. Setting fails for lack of memory, and then changes nothing. */
bool bulk_set(struct roster *roster, struct roster_actor *actor, const struct property *property,
              const uint8_t *item, size_t size);
void bulk_remove(struct roster *roster, struct roster_actor *actor, const struct property *property,
                 const uint8_t *key);
void bulk_clear(struct roster *roster, struct roster_actor *actor, const struct property *property);

/* An edit that the appliance has already, of a property with no changes. False: out of memory. */
bool bulk_adopt(struct roster_actor *actor, const struct property *property, enum item_edit edit,
                const uint8_t *bytes, size_t size);

/* Folds the draft into what is held. With `spawning`, that fixes the initial items too. */
void bulk_hold(struct roster *roster, struct roster_actor *actor, bool spawning);

/* Whether a later commit has changed what is held of the initial items. */
bool bulk_left_initial(const struct roster_actor *actor);

/* At least what the two below will write, once the draft is held. */
size_t bulk_bytes(const struct roster_actor *actor);

/* They write the initial items, and then the held changes, and return the end. */
uint8_t *bulk_encode_initial(struct roster *roster, struct roster_actor *actor, uint8_t *at);
uint8_t *bulk_encode(struct roster *roster, struct roster_actor *actor, uint8_t *at);

/* The operations that set every held item, or those of initial properties, and their size. */
uint8_t *bulk_put_held(uint8_t *at, const struct roster_actor *actor, bool only_initial);
size_t bulk_held_bytes(const struct roster_actor *actor, bool only_initial);

void bulk_free(struct roster *roster, struct roster_actor *actor);
