#include "sdk/server/state/initial.h"

#include "sdk/server/state/bulk.h"
#include "sdk/server/state/put.h"

static size_t most_bytes_to_fix(const struct throng_class *cls)
{
    return WRITE_BYTES + cls->property_count + cls->state_size + FIX_INITIAL_BYTES;
}

static bool keep(struct roster *roster, struct roster_actor *actor, const uint8_t *state)
{
    const struct throng_class *cls = actor->cls;
    size_t items_bytes = bulk_held_bytes(actor, true);
    struct roster_initial *initial =
        allocate(cls->allocator, sizeof *initial + cls->state_size + items_bytes);
    if (!initial)
        return false;
    *initial = (struct roster_initial){roster_changes(actor) & CHANGE_SPAWN, items_bytes};
    bulk_put_held(put_bytes(initial->state, state, cls->state_size), actor, true);
    roster->extra_bytes += initial->is_unsent ? most_bytes_to_fix(cls) : 0;
    actor->initial = initial;
    return true;
}

bool initial_keep(struct roster *roster, struct roster_actor *actor)
{
    return actor->initial || actor->edits[STAGE_DRAFT].changes & CHANGE_SPAWN ||
           keep(roster, actor, roster_state(actor, STAGE_HELD));
}

bool initial_place(struct roster *roster, struct roster_actor *actor, const uint8_t *state)
{
    for (enum roster_stage stage = 0; stage < STAGE_COUNT; stage++)
        put_bytes(roster_state(actor, stage), state, actor->cls->state_size);
    return keep(roster, actor, state);
}

static void stop_counting(struct roster *roster, struct roster_actor *actor)
{
    if (!actor->initial || !actor->initial->is_unsent)
        return;
    roster->extra_bytes -= most_bytes_to_fix(actor->cls);
    actor->initial->is_unsent = false;
}

void initial_forget(struct roster *roster, struct roster_actor *actor)
{
    stop_counting(roster, actor);
    deallocate(actor->cls->allocator, actor->initial);
    actor->initial = NULL;
}

struct fix {
    uint64_t chosen[DIRTY_WORDS];
    size_t size;
    bool needed; /* for the core's sake */
};

static struct fix plan_fix(const struct roster_actor *actor, const uint8_t *state)
{
    const struct throng_class *cls = actor->cls;
    bool placed = actor->kind == ACTOR_PLACED;
    bool is_all_initial = placed || cls->spec.temporary;
    struct fix fix = {.size = WRITE_BYTES + FIX_INITIAL_BYTES, .needed = placed};
    for (uint32_t i = 0; i < cls->property_count; i++) {
        const struct property *property = &cls->properties[i];
        if (property->bulk)
            continue;
        const uint8_t *kept = actor->initial->state + property->offset;
        if (is_all_initial ? property_equal(property, kept, cls->defaults + property->offset)
                           : !property_is_initial(property))
            continue;
        fix.chosen[i / 64] |= bit_at(i % 64);
        fix.size += 1 + property_size(property, kept);
        fix.needed |= !property_equal(property, kept, state + property->offset);
    }
    return fix;
}

size_t initial_bytes(struct roster_actor *actor)
{
    if (!actor->initial)
        return 0;
    struct fix fix = plan_fix(actor, roster_state(actor, STAGE_DRAFT));
    return fix.needed || actor->bulk ? fix.size : 0;
}

static uint8_t *put_fix(uint8_t *at, const struct roster_actor *actor, struct fix *fix)
{
    at = put_write(at, actor, actor->initial->state, fix->chosen);
    return put_operation(at, OPERATION_FIX_INITIAL, actor);
}

uint8_t *initial_encode(struct roster *roster, struct roster_actor *actor, uint8_t *at)
{
    at = bulk_encode_initial(roster, actor, at);
    if (!actor->initial)
        return at;
    stop_counting(roster, actor);
    struct fix fix = plan_fix(actor, roster_state(actor, STAGE_HELD));
    return fix.needed || bulk_left_initial(actor) ? put_fix(at, actor, &fix) : at;
}

size_t initial_statement_bytes(const struct roster_actor *actor)
{
    return actor->initial ? actor->initial->items_bytes + most_bytes_to_fix(actor->cls) +
                                (size_t)actor->cls->bulk_count * ITEM_BYTES
                          : 0;
}

/* It leaves the initial collections empty, for the held items to follow. */
uint8_t *initial_state(uint8_t *at, const struct roster_actor *actor)
{
    const struct roster_initial *initial = actor->initial;
    const struct throng_class *cls = actor->cls;
    if (!initial)
        return at;
    struct fix fix = plan_fix(actor, initial->state);
    at =
        put_fix(put_bytes(at, initial->state + cls->state_size, initial->items_bytes), actor, &fix);
    for (uint32_t i = 0; initial->items_bytes && i < cls->bulk_count; i++)
        if (cls->bulk[i]->key && property_is_initial(cls->bulk[i]))
            at = put_item_edit(at, actor, cls->bulk[i], ITEM_CLEAR, NULL);
    return at;
}
