#include "control/world/sequencer/lifetime.h"

#include <stdlib.h>

#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"
#include "protocol/operation.h"
#include "protocol/schema/level.h"

struct annex *annex_of(const struct sequencer *sequencer, struct tracked *actor)
{
    if (!actor->annex) {
        size_t bulk_size = sequencer_layout(sequencer, actor)->bulk_count * sizeof(struct items);
        actor->annex = must_have(calloc(1, sizeof *actor->annex + bulk_size));
        actor->annex->outer = actor->annex->first_child = NO_ACTOR;
    }
    return actor->annex;
}

void annex_destroy(const struct throng_class *layout, struct annex *annex)
{
    if (!annex)
        return;
    for (uint32_t i = 0; i < layout->bulk_count; i++)
        items_free(&annex->bulk[i]);
    free(annex->edits.items);
    map_free(&annex->edited);
    free(annex);
}

/* Children ------------------------------------------------------------------------------------ */

static bool can_adopt(const struct sequencer *sequencer, uint32_t index, bool placed)
{
    if (index == NO_ACTOR || sequencer->actors[index].destroyed)
        return false;
    const struct tracked *outer = &sequencer->actors[index];
    return placed == tracked_is_level(outer) && !tracked_is_subobject(outer) &&
           !sequencer_layout(sequencer, outer)->spec.temporary;
}

static void adopt(const struct sequencer *sequencer, uint32_t outer, uint32_t index)
{
    struct annex *family = annex_of(sequencer, &sequencer->actors[outer]);
    struct annex *child = annex_of(sequencer, &sequencer->actors[index]);
    child->outer = outer;
    child->previous_child = NO_ACTOR;
    child->next_child = family->first_child;
    if (child->next_child != NO_ACTOR)
        sequencer->actors[child->next_child].annex->previous_child = index;
    family->first_child = index;
}

static void disown(const struct sequencer *sequencer, const struct annex *child)
{
    const struct tracked *actors = sequencer->actors;
    *(child->previous_child == NO_ACTOR ? &actors[child->outer].annex->first_child
                                        : &actors[child->previous_child].annex->next_child) =
        child->next_child;
    if (child->next_child != NO_ACTOR)
        actors[child->next_child].annex->previous_child = child->previous_child;
}

/* Spawning ------------------------------------------------------------------------------------ */

static uint32_t take_index(struct sequencer *sequencer)
{
    sequencer->actor_count++;
    if (sequencer->free_actors.count)
        return sequencer->free_actors.items[--sequencer->free_actors.count];
    MUST_GROW(sequencer->actors, sequencer->actor_capacity, sequencer->actor_end + 1);
    return sequencer->actor_end++;
}

void lifetime_reset_state(const struct sequencer *sequencer, struct tracked *actor)
{
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    put_bytes(actor->state, layout->defaults, layout->state_size);
    if (tracked_is_level(actor))
        put_u64(actor->state + layout->properties[LEVEL_HASH].offset, actor->annex->level_hash);
}

static struct tracked *create(struct sequencer *sequencer, struct source *source,
                              struct binding *binding, uint64_t guid)
{
    struct known_class *cls = &sequencer->classes[binding->cls];
    cls->actor_count++;
    binding->actor = take_index(sequencer);
    struct tracked *actor = &sequencer->actors[binding->actor];
    *actor = (struct tracked){
        .guid = guid,
        .owner = THRONG_NO_CLIENT,
        .state = heap_alloc(sequencer->heap, tracked_states_size(cls->layout)),
        .source = source,
        .handle_index = handle_index(binding->handle),
        .cls = binding->cls,
        .is_new = true,
    };
    memset(actor->state, 0, tracked_states_size(cls->layout));
    if (cls->layout->bulk_count || cls->slowest_period_us)
        annex_of(sequencer, actor);
    must(map_put(&sequencer->actors_by_guid, actor->guid, binding->actor));
    return sequencer_touch(sequencer, binding->actor);
}

static uint16_t level_class_index(struct sequencer *sequencer)
{
    if (sequencer_find_class(sequencer, level_class.path) < 0)
        sequencer_add_class(sequencer, must_have(class_create(&level_class, NULL)));
    return (uint16_t)sequencer_find_class(sequencer, level_class.path);
}

uint64_t lifetime_begin(struct sequencer *sequencer, struct source *source,
                        const struct operation *operation, uint64_t guid)
{
    struct binding *binding = source_binding(source, operation->actor);
    bool level = operation->type == OPERATION_LEVEL, placed = operation->type == OPERATION_PLACE;
    bool is_child = placed || operation->type == OPERATION_SUBOBJECT;
    uint32_t outer =
        is_child ? sequencer_find_actor(sequencer, source, operation->outer) : NO_ACTOR;
    if (sequencer->actor_count == sequencer->config->capacity.actors ||
        (is_child && !can_adopt(sequencer, outer, placed))) {
        binding->handle = 0;
        return 0;
    }
    if (level)
        binding->cls = level_class_index(sequencer);
    if (!guid)
        guid = guid_numbered(++sequencer->guids_issued[level || placed], level || placed);
    struct tracked *actor = create(sequencer, source, binding, guid);
    if (is_child)
        adopt(sequencer, outer, binding->actor);

    if (level) {
        actor->annex->level_key = operation->level_key;
        actor->annex->level_hash = operation->value;
    } else if (placed) {
        actor->annex->level_key = sequencer->actors[outer].annex->level_key;
        actor->annex->level_hash = sequencer->actors[outer].annex->level_hash;
        actor->annex->placement = (uint32_t)operation->value + 1;
    } else if (is_child) {
        uint8_t *at = put_u8(entry_begin(&sequencer->late_entries), ENTRY_SUBOBJECT);
        buffer_advance(&sequencer->late_entries, put_u32(put_u32(at, binding->actor), outer));
    } else {
        actor->owner = operation->client_id;
    }
    lifetime_reset_state(sequencer, actor);
    return guid;
}

/* Ending -------------------------------------------------------------------------------------- */

uint64_t lifetime_razed(const struct sequencer *sequencer, uint32_t level, uint32_t placement)
{
    const struct tracked *actor = &sequencer->actors[level];
    const struct property *property =
        &sequencer_layout(sequencer, actor)->properties[LEVEL_DESTROYED];
    const struct items *items = &actor->annex->bulk[property->offset];
    uint8_t key[sizeof(uint16_t)];
    put_u16(key, (uint16_t)(placement / 64));
    const struct stored_item *item = items_at(items, items_find(items, property, key));
    return item ? load_uint(item->bytes + sizeof key, sizeof(uint64_t)) : 0;
}

static void mark_placement(struct sequencer *sequencer, uint32_t level, uint32_t placement,
                           bool is_razed)
{
    struct tracked *actor = sequencer_touch(sequencer, level);
    if (!actor || !tracked_is_level(actor))
        return;
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    uint64_t bits = lifetime_razed(sequencer, level, placement) & ~bit_at(placement % 64);
    bits |= (uint64_t)is_razed << placement % 64;
    uint8_t item[sizeof(uint16_t) + sizeof bits];
    put_u64(put_u16(item, (uint16_t)(placement / 64)), bits);
    if (bits)
        cells_set(actor, layout, LEVEL_DESTROYED,
                  must_have(stored_item_create(NULL, item, sizeof item)));
    else
        cells_remove(actor, layout, LEVEL_DESTROYED, item);
}

void lifetime_raze(struct sequencer *sequencer, uint32_t level, uint32_t placement)
{
    mark_placement(sequencer, level, placement, true);
}

void lifetime_revive(struct sequencer *sequencer, uint32_t level, uint32_t placement)
{
    mark_placement(sequencer, level, placement, false);
}

/* NOLINTNEXTLINE(misc-no-recursion): a level, its actors and their subobjects are three deep. */
void lifetime_end(struct sequencer *sequencer, uint32_t index, const struct source *destroyer,
                  bool tears_off)
{
    struct tracked *actor = sequencer_touch(sequencer, index);
    if (!actor)
        return;
    actor->destroyed = true;
    actor->torn_off = tears_off && !tracked_is_level(actor) &&
                      !sequencer_layout(sequencer, actor)->spec.temporary;
    if (actor->source && actor->source != destroyer)
        source_tell_destroyed(actor->source, tracked_name(actor));

    const struct annex *annex = actor->annex;
    if (!annex)
        return;
    while (annex->first_child != NO_ACTOR)
        lifetime_end(sequencer, annex->first_child, destroyer, actor->torn_off);
    if (annex->placement)
        lifetime_raze(sequencer, annex->outer, annex->placement - 1);
    if (annex->outer != NO_ACTOR)
        disown(sequencer, annex);
}

void lifetime_bury(struct sequencer *sequencer, uint32_t index)
{
    struct tracked *actor = &sequencer->actors[index];
    if (actor->source && !tracked_is_in_transit(actor))
        actor->source->bindings[actor->handle_index].handle = 0;
    if (UNLIKELY(sequencer->loose_links.count))
        loose_links_forget(&sequencer->loose_links, actor->guid);
    aliases_bury(sequencer, actor->guid);
    map_remove(&sequencer->actors_by_guid, actor->guid);
    inheritance_bury(&sequencer->inheritance, actor->guid);
    heap_free(sequencer->heap, actor->state,
              tracked_states_size(sequencer_layout(sequencer, actor)));
    annex_destroy(sequencer_layout(sequencer, actor), actor->annex);
    sequencer->classes[actor->cls].actor_count--;
    *actor = (struct tracked){0};
    indices_push(&sequencer->free_actors, index);
    sequencer->actor_count--;
}
