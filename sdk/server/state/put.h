/* Encoding the operations on one actor. */
#pragma once

#include "protocol/schema/items.h"
#include "sdk/server/state/roster.h"

static inline uint8_t *put_operation(uint8_t *at, enum feed_operation operation,
                                     const struct roster_actor *actor)
{
    return put_u64(put_u8(at, operation), actor->handle);
}

static inline uint8_t *put_held_trait(uint8_t *at, const struct roster_actor *actor, unsigned trait)
{
    at = put_u8(put_operation(at, OPERATION_SET_TRAIT, actor), (uint8_t)trait);
    return put_u64(at, actor->traits->values[STAGE_HELD][trait]);
}

/* `item` is NULL for a clear. */
static inline uint8_t *put_item_edit(uint8_t *at, const struct roster_actor *actor,
                                     const struct property *property, enum item_edit edit,
                                     const struct stored_item *item)
{
    at = put_u16(put_operation(at, OPERATION_ITEM, actor), actor->class_number);
    at = put_u8(put_u8(at, (uint8_t)(property - actor->cls->properties)), edit);
    return item ? put_bytes(put_u32(at, item->size), item->bytes, item->size) : put_u32(at, 0);
}

/* Writes the `chosen` properties of `state`, and clears that set. */
static inline uint8_t *put_write(uint8_t *at, const struct roster_actor *actor,
                                 const uint8_t *state, uint64_t chosen[DIRTY_WORDS])
{
    const struct property *properties = actor->cls->properties;
    uint8_t *count_at = put_u16(put_operation(at, OPERATION_WRITE, actor), actor->class_number);
    uint16_t count = 0;

    at = count_at + sizeof count;
    for (size_t word = 0, words = roster_dirty_words(actor); word < words; word++) {
        FOR_EACH_BIT (bit, chosen[word]) {
            const struct property *property = &properties[word * 64 + bit];
            at = put_u8(at, (uint8_t)(word * 64 + bit));
            at = property_copy(property, at, state + property->offset);
            count++;
        }
        chosen[word] = 0;
    }
    put_u16(count_at, count);
    return at;
}
