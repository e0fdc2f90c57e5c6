#include "sdk/server/state/roster.h"

#include <limits.h>

#include "sdk/server/state/bulk.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/initial.h"

enum {
    SMALL_STATE_BYTES = 128
};

static bool grow(struct roster *roster)
{
    uint32_t count = roster->slot_count + 1;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        struct roster_list *list = &roster->changed[stage];
        struct roster_actor **actors = array_grow(roster->allocator, list->actors, &list->capacity,
                                                  count, sizeof(struct roster_actor *));
        if (!actors)
            return false;
        list->actors = actors;
    }
    bool *touched = array_grow(roster->allocator, roster->touched, &roster->touched_capacity,
                               (uint32_t)round_up(count, TOUCH_GROUP), sizeof *touched);
    if (!touched)
        return false;
    roster->touched = touched;
    struct roster_slot *slots =
        array_grow(roster->allocator, roster->slots, &roster->slot_capacity, count, sizeof *slots);
    if (!slots)
        return false;
    roster->slots = slots;
    slots[roster->slot_count].generation = roster->first_generation;
    roster->first_free = roster->slot_count++;
    return true;
}

void roster_revive(struct roster_actor *actor, uint64_t owner)
{
    actor->hold = HOLD_FIRM;
    for (enum roster_stage stage = 0; stage < STAGE_COUNT; stage++) {
        actor->edits[stage].owner = owner;
        put_bytes(roster_state(actor, stage), actor->cls->defaults, actor->cls->state_size);
    }
}

struct roster_actor *roster_adopt(struct roster *roster, uint64_t handle,
                                  const struct throng_class *cls, const bool *plain,
                                  uint16_t class_number, uint64_t owner)
{
    while (roster->slot_count <= handle_index(handle))
        if (!grow(roster))
            return NULL;
    struct roster_actor *actor =
        allocate(roster->allocator, sizeof *actor + STAGE_COUNT * roster_state_bytes(cls));
    if (!actor)
        return NULL;
    *actor = (struct roster_actor){
        .handle = handle, .cls = cls, .plain = plain, .class_number = class_number};
    roster_revive(actor, owner);
    *roster_tenure(roster, actor) = 0;
    roster->slots[handle_index(handle)].actor = actor;
    roster->population++;
    return actor;
}

void roster_relink(struct roster *roster)
{
    for (uint32_t index = roster->slot_count; index--;) {
        if (roster->slots[index].actor)
            continue;
        roster->slots[index].next_free = roster->first_free;
        roster->first_free = index;
    }
}

struct roster_actor *roster_receive(struct roster *roster, const struct throng_class *cls,
                                    const bool *plain, uint16_t class_number, uint64_t owner)
{
    if (roster->population == roster->slot_count && !grow(roster))
        return NULL;
    struct roster_slot *slot = &roster->slots[roster->first_free];
    uint64_t handle = handle_make(roster->first_free, ++slot->generation);
    struct roster_actor *actor = roster_adopt(roster, handle, cls, plain, class_number, owner);
    if (actor)
        roster->first_free = slot->next_free;
    return actor;
}

struct roster_actor *roster_spawn(struct roster *roster, const struct throng_class *cls,
                                  const bool *plain, uint16_t class_number, uint64_t owner)
{
    struct roster_actor *actor = roster_receive(roster, cls, plain, class_number, owner);
    if (actor)
        roster_mark(roster, actor, STAGE_DRAFT, CHANGE_SPAWN);
    return actor;
}

uint64_t roster_rename(const void *roster, uint64_t name)
{
    const struct roster_actor *actor = roster_find_named(roster, name);
    return actor ? actor->handle : name;
}

/* While actors are renumbered, another may have taken its NetGUID already. */
bool roster_set_guid(struct roster *roster, struct roster_actor *actor, uint64_t guid)
{
    if (actor->guid && roster_find_guid(roster, actor->guid) == actor)
        map_remove(&roster->by_guid, actor->guid);
    actor->guid = guid;
    return !guid || map_put(&roster->by_guid, guid, handle_index(actor->handle));
}

void roster_make_alias(struct roster *roster, struct roster_actor *actor)
{
    deallocate(roster->allocator, actor->traits);
    actor->traits = NULL;
    initial_forget(roster, actor);
    bulk_free(roster, actor);
    family_leave(actor);
    actor->kind = ACTOR_PLAIN;
    actor->hold = HOLD_ALIAS;
    actor->was_hidden = false;
}

static void free_actor(struct roster *roster, struct roster_actor *actor)
{
    if (!actor)
        return;
    roster_make_alias(roster, actor);
    deallocate(roster->allocator, actor);
}

void roster_remove(struct roster *roster, struct roster_actor *actor)
{
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (!actor->edits[stage].changes)
            continue;
        struct roster_list *list = &roster->changed[stage];
        struct roster_actor *last = list->actors[--list->count];
        last->edits[stage].place = actor->edits[stage].place;
        list->actors[last->edits[stage].place] = last;
    }
    roster_set_guid(roster, actor, 0);
    struct roster_slot *slot = &roster->slots[handle_index(actor->handle)];
    slot->actor = NULL;
    roster->touched[handle_index(actor->handle)] = false;
    slot->next_free = roster->first_free;
    roster->first_free = handle_index(actor->handle);
    roster->population--;
    free_actor(roster, actor);
}

void roster_remove_family(struct roster *roster, struct roster_actor *root)
{
    for (struct roster_actor *leaf; (leaf = family_next(root, root));) {
        while (leaf->family->first_member)
            leaf = leaf->family->first_member;
        roster_remove(roster, leaf);
    }
    roster_remove(roster, root);
}

void roster_free(struct roster *roster)
{
    for (uint32_t i = 0; i < roster->slot_count; i++)
        free_actor(roster, roster->slots[i].actor);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        deallocate(roster->allocator, roster->changed[stage].actors);
    deallocate(roster->allocator, roster->slots);
    deallocate(roster->allocator, roster->touched);
    map_free(&roster->by_guid);
}

static void mark_traits(struct roster *roster, struct roster_actor *actor, enum roster_stage stage)
{
    if (!(actor->edits[stage].changes & CHANGE_TRAITS))
        roster->changed[stage].most_bytes += (size_t)TRAIT_COUNT * SET_TRAIT_BYTES;
    roster_mark(roster, actor, stage, CHANGE_TRAITS);
}

static bool make_traits(const struct roster *roster, struct roster_actor *actor)
{
    if (!actor->traits)
        actor->traits = allocate_zeroed(roster->allocator, sizeof *actor->traits);
    return actor->traits;
}

bool roster_adopt_trait(struct roster *roster, struct roster_actor *actor, enum throng_trait trait,
                        uint64_t bits)
{
    if (!make_traits(roster, actor))
        return false;
    actor->traits->values[STAGE_DRAFT][trait] = actor->traits->values[STAGE_HELD][trait] = bits;
    return true;
}

bool roster_set_trait(struct roster *roster, struct roster_actor *actor, enum throng_trait trait,
                      uint64_t bits)
{
    if (bits == roster_trait(actor, trait))
        return true;
    if (!make_traits(roster, actor))
        return false;
    actor->traits->values[STAGE_DRAFT][trait] = bits;
    roster_repeat_trait(roster, actor, trait);
    return true;
}

void roster_repeat_trait(struct roster *roster, struct roster_actor *actor, enum throng_trait trait)
{
    actor->traits->dirty[STAGE_DRAFT] |= bit_at(trait);
    mark_traits(roster, actor, STAGE_DRAFT);
}

static void gather_group(struct roster *roster, uint32_t first)
{
    for (uint32_t index = first; index < first + TOUCH_GROUP; index += sizeof(uint64_t)) {
        uint8_t *marks = (uint8_t *)&roster->touched[index];
        FOR_EACH_BIT (bit, load_uint(marks, sizeof(uint64_t))) {
            uint32_t slot = index + bit / CHAR_BIT;
            roster_mark(roster, roster->slots[slot].actor, STAGE_DRAFT, CHANGE_WRITE);
        }
        put_u64(marks, 0);
    }
}

void roster_gather(struct roster *roster)
{
    for (uint32_t first = 0; first < roster->slot_count; first += TOUCH_GROUP) {
        atomic_bool *group = &roster->touched_groups[first / TOUCH_GROUP];
        if (atomic_load_explicit(group, memory_order_relaxed))
            gather_group(roster, first);
        atomic_store_explicit(group, false, memory_order_relaxed);
    }
}

static void hold_traits(struct roster *roster, struct roster_actor *actor)
{
    struct roster_traits *traits = actor->traits;
    memcpy(traits->values[STAGE_HELD], traits->values[STAGE_DRAFT], sizeof traits->values[0]);
    traits->dirty[STAGE_HELD] |= traits->dirty[STAGE_DRAFT];
    traits->dirty[STAGE_DRAFT] = 0;
    mark_traits(roster, actor, STAGE_HELD);
}

/* What is rarer than a write. */
static void hold_extras(struct roster *roster, struct roster_actor *actor, uint32_t changes)
{
    if (changes & CHANGE_TRAITS)
        hold_traits(roster, actor);
    if (changes & CHANGE_DESTROY)
        bulk_free(roster, actor); /* no client would get it */
    else if (changes & CHANGE_BULK)
        bulk_hold(roster, actor, changes & CHANGE_SPAWN && actor->kind != ACTOR_PLACED);
}

/* The copies differ only where the draft is dirty, but a small one is quicker to copy whole. */
static void hold_state(struct roster_actor *actor)
{
    const uint8_t *from = roster_state(actor, STAGE_DRAFT);
    uint8_t *to = roster_state(actor, STAGE_HELD);
    size_t size = roster_state_bytes(actor->cls);
    if (size <= SMALL_STATE_BYTES) {
        for (size_t at = 0; at < size; at += STATE_BLOCK_BYTES)
            memcpy(to + at, from + at, STATE_BLOCK_BYTES);
        return;
    }
    for (size_t word = 0, words = roster_dirty_words(actor); word < words; word++) {
        FOR_EACH_BIT (bit, actor->edits[STAGE_DRAFT].dirty[word]) {
            const struct property *property = &actor->cls->properties[word * 64 + bit];
            property_copy(property, to + property->offset, from + property->offset);
        }
    }
}

static void hold_actor(struct roster *roster, struct roster_actor *actor)
{
    struct roster_edit *draft = &actor->edits[STAGE_DRAFT], *held = &actor->edits[STAGE_HELD];
    hold_state(actor);
    for (size_t word = 0; word < DIRTY_WORDS; word++) {
        held->dirty[word] |= draft->dirty[word];
        draft->dirty[word] = 0;
    }
    if (UNLIKELY(draft->changes & (CHANGE_TRAITS | CHANGE_BULK | CHANGE_DESTROY)))
        hold_extras(roster, actor, draft->changes);
    held->owner = draft->owner;
    held->changes &= ~(uint32_t)CHANGE_SLEEP; /* a later change wakes it */
    roster_mark(roster, actor, STAGE_HELD, draft->changes);
    draft->changes = 0;
}

void roster_hold(struct roster *roster)
{
    struct roster_list *drafts = &roster->changed[STAGE_DRAFT];
    for (uint32_t i = 0; i < drafts->count; i++) {
        struct roster_actor *actor = drafts->actors[i];
        hold_actor(roster, actor);
        if (UNLIKELY(roster_is_fleeting(actor)))
            roster_remove(roster, actor);
    }
    drafts->count = 0;
    drafts->most_bytes = 0;
}
