#include "sdk/server/initial.h"

#include <stdlib.h>

#include "sdk/server/operation.h"

bool initial_keep(struct roster *roster, struct roster_actor *actor)
{
    if (actor->initial || !(actor->edits[STAGE_HELD].changes & CHANGE_SPAWN))
        return true;
    const struct throng_class *cls = actor->cls;
    actor->initial = malloc(cls->state_size);
    if (!actor->initial)
        return false;
    put_bytes(actor->initial, roster_state(actor, STAGE_HELD), cls->state_size);
    roster->changed[STAGE_HELD].most_bytes +=
        WRITE_BYTES + cls->property_count + cls->state_size + FIX_INITIAL_BYTES;
    return true;
}

/* 0 if `state` has the kept values still. */
static size_t bytes_to_fix(const struct roster_actor *actor, const uint8_t *state)
{
    size_t size = WRITE_BYTES + FIX_INITIAL_BYTES;
    bool differs = false;
    for (uint32_t i = 0; actor->initial && i < actor->cls->property_count; i++) {
        const struct property *property = &actor->cls->properties[i];
        if (!property_is_initial(property))
            continue;
        const uint8_t *kept = actor->initial + property->offset;
        differs |= !property_equal(property, kept, state + property->offset);
        size += 1 + property_size(property, kept);
    }
    return differs ? size : 0;
}

size_t initial_bytes(struct roster_actor *actor)
{
    return bytes_to_fix(actor, roster_state(actor, STAGE_DRAFT));
}

uint8_t *initial_encode(struct roster_actor *actor, uint8_t *at)
{
    if (bytes_to_fix(actor, roster_state(actor, STAGE_HELD))) {
        uint64_t chosen[DIRTY_WORDS] = {0};
        for (uint32_t i = 0; i < actor->cls->property_count; i++)
            if (property_is_initial(&actor->cls->properties[i]))
                chosen[i / 64] |= bit_at(i % 64);
        at = put_write(at, actor, actor->initial, chosen);
        at = put_operation(at, OPERATION_FIX_INITIAL, actor);
    }
    free(actor->initial);
    actor->initial = NULL;
    return at;
}
