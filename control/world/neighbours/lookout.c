/* From the actors that changed to the onlookers that they concern, and what each is then sent. */
#include "control/world/neighbours/lookout.h"

enum {
    /* A message ends at the next actor, so that no onlooker takes much of the thread at once. */
    FULL_MESSAGE_BYTES = 1 << 20
};

/* Noting -------------------------------------------------------------------------------------- */

static void note(struct lookout *lookout, uint32_t index)
{
    if (!lookout->watched[index].is_noted)
        indices_push(&lookout->noted, index);
    lookout->watched[index].is_noted = true;
}

/* Those that take their place from an actor move with it, and all lose their link if it ends. */
static void note_dependants(struct lookout *lookout, uint32_t index, bool all)
{
    const struct snapshot *snapshot = lookout->world->builder.draft.published;
    const struct actor_list *list = snapshot_dependants(snapshot, index);
    for (uint32_t i = 0; list && i < list->count; i++)
        if (all || snapshot_actor(snapshot, list->actors[i])->rules->leader == index)
            note(lookout, list->actors[i]);
}

/* These cannot wait for room: by then the index may be another's, or the actor handed on again. */
static void note_departures(struct lookout *lookout, uint32_t index, const struct tracked *actor)
{
    FOR_EACH_BIT (seat, lookout->watched[index].holders) {
        struct onlooker *onlooker = lookout->onlookers[seat];
        if (actor->destroyed)
            sketch_withdraw(lookout, onlooker, index,
                            actor->torn_off ? DEPARTURE_TORN_OFF : DEPARTURE_DESTROYED);
        else if (actor->source == onlooker->source)
            sketch_withdraw(lookout, onlooker, index, DEPARTURE_RECEIVED);
    }
}

void lookout_note(struct world *world)
{
    struct lookout *lookout = world->lookout;
    const struct sequencer *sequencer = &world->sequencer;
    uint32_t next = lookout->noted.count;
    MUST_GROW(lookout->watched, lookout->watched_capacity, sequencer->actor_end);
    for (uint32_t i = 0; i < sequencer->written.count; i++) {
        uint32_t index = sequencer->written.items[i];
        note(lookout, index);
        note_departures(lookout, index, &sequencer->actors[index]);
        if (sequencer->actors[index].destroyed)
            note_dependants(lookout, index, true);
    }
    for (; next < lookout->noted.count; next++)
        note_dependants(lookout, lookout->noted.items[next], false);
}

void lookout_review(struct lookout *lookout)
{
    const struct snapshot *snapshot = lookout->world->builder.draft.published;
    for (uint32_t i = 0; i < lookout->noted.count; i++) {
        uint32_t index = lookout->noted.items[i];
        const struct entry *entry = snapshot_entry(snapshot, index);
        lookout->watched[index].is_noted = false;
        if (!entry->actor) {
            atlas_remove(&lookout->atlas, index);
            continue;
        }
        atlas_file(&lookout->atlas, index, entry_space(entry), &entry->place);
        FOR_EACH_BIT (seat, lookout->seats & ~lookout->watched[index].stale_for) {
            struct onlooker *onlooker = lookout->onlookers[seat];
            if (onlooker_has_sketch(lookout, onlooker, index) ||
                onlooker_wants(lookout, onlooker, index))
                onlooker_doubt(lookout, onlooker, index);
        }
    }
    lookout->noted.count = 0;
}

/* Telling ------------------------------------------------------------------------------------- */

static void tell_actor(struct lookout *lookout, struct onlooker *onlooker, uint32_t index)
{
    if (onlooker_wants(lookout, onlooker, index)) {
        if (!sketch_draw(lookout, onlooker, index))
            onlooker_doubt(lookout, onlooker, index);
    } else if (onlooker_has_sketch(lookout, onlooker, index)) {
        sketch_withdraw(lookout, onlooker, index, DEPARTURE_UNWATCHED);
    }
}

/* An actor enters and leaves in one message with its subobjects, and before them. */
static void tell_family(struct lookout *lookout, struct onlooker *onlooker, uint32_t index)
{
    const struct tracked *actors = lookout->world->sequencer.actors;
    uint32_t head = tracked_is_subobject(&actors[index]) ? actors[index].annex->outer : index;
    if (actors[head].annex &&
        onlooker_has_sketch(lookout, onlooker, head) != onlooker_wants(lookout, onlooker, head)) {
        tell_actor(lookout, onlooker, head);
        for (uint32_t child = actors[head].annex->first_child; child != NO_ACTOR;
             child = actors[child].annex->next_child)
            tell_actor(lookout, onlooker, child);
    }
    tell_actor(lookout, onlooker, index);
}

static void tell_onlooker(struct lookout *lookout, struct onlooker *onlooker)
{
    struct buffer *records = &onlooker->records;
    void *context = source_context(onlooker->source);
    if ((!records->size && !byte_queue_size(&onlooker->stale)) ||
        !onlooker->hooks->has_room(context))
        return;
    while (byte_queue_size(&onlooker->stale) && records->size < FULL_MESSAGE_BYTES) {
        uint32_t index = (uint32_t)load_uint(byte_queue_front(&onlooker->stale), sizeof index);
        byte_queue_take(&onlooker->stale, sizeof index);
        lookout->watched[index].stale_for &= ~bit_at(onlooker->seat);
        tell_family(lookout, onlooker, index);
    }
    if (records->size)
        onlooker->hooks->told(context, records->data, records->size);
    records->size = 0;
}

void lookout_tell(struct world *world)
{
    struct lookout *lookout = world->lookout;
    lookout_review(lookout);
    FOR_EACH_BIT (seat, lookout->seats) {
        struct onlooker *onlooker = lookout->onlookers[seat];
        tell_onlooker(lookout, onlooker);
        if (!onlooker->region_count && !onlooker->records.size &&
            !byte_queue_size(&onlooker->stale))
            world_unwatch(world, onlooker->source);
    }
}
