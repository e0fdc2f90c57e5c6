#include "control/world/handover.h"

#include <stdlib.h>

#include "control/world/parts.h"
#include "control/world/tap/portrait.h"
#include "protocol/base/error.h"

static uint32_t actor_of(const struct world *world, const struct source *source, uint32_t arrival)
{
    const struct incoming *it = &source->arrivals[arrival];
    return tenure_find_arrival(&world->sequencer, source, it->guid, it->tenure);
}

/* Drops the arrivals that are in transit no longer. */
static void tidy(const struct world *world, struct source *source)
{
    uint32_t kept = 0, told = 0;
    for (uint32_t i = 0; i < source->arrival_count; i++) {
        if (actor_of(world, source, i) == NO_ACTOR)
            continue;
        told += i < source->arrivals_told;
        source->arrivals[kept++] = source->arrivals[i];
    }
    source->arrival_count = kept;
    source->arrivals_told = told;
}

static void send_to(struct world *world, struct source *to, uint32_t index, uint64_t last_run)
{
    const struct tracked *actor = &world->sequencer.actors[index];
    struct incoming arrival = {.guid = actor->guid};
    memcpy(arrival.from, actor->source->name, sizeof arrival.from);
    tenure_transfer(&world->sequencer, index, to, last_run);
    arrival.tenure = tracked_tenure(actor);
    if (to->arrival_count == to->arrival_capacity) {
        tidy(world, to);
        MUST_GROW(to->arrivals, to->arrival_capacity, 2 * to->arrival_count + 1);
    }
    to->arrivals[to->arrival_count++] = arrival;
}

/* A commit ------------------------------------------------------------------------------------ */

/* One that may have the actor from before a restart is waited for. */
void handover_transfer(struct world *world, struct source *source)
{
    struct transfers *transfers = &world->sequencer.transfers;
    for (uint32_t i = 0; i < transfers->handing_count; i++) {
        const struct handing *handing = &transfers->handings[i];
        const struct tracked *actor = &world->sequencer.actors[handing->actor];
        if (actor->destroyed || actor->source != source || tracked_is_in_transit(actor))
            continue;
        struct source *to = sources_find(world, handing->to);
        if (!to && handing->is_repeated)
            to = sources_expect(world, handing->to);
        send_to(world, to ?: source, handing->actor, handing->last_run);
    }
    transfers->handing_count = 0;
}

void handover_follow(struct world *world, const struct source *source)
{
    struct sequencer *sequencer = &world->sequencer;
    struct indices *moved = &sequencer->transfers.moved;
    for (struct source *from = world->watcher.next; moved->count && from; from = from->next) {
        if (from->has_parted)
            kept_calls_move(&world->upstream.kept, from);
        from->has_parted = false;
    }
    while (moved->count) {
        uint32_t index = moved->items[--moved->count];
        const struct tracked *actor = &sequencer->actors[index];
        if (!actor->annex)
            continue;
        actor->annex->first_call_to_move = 0;
        if (tracked_is_in_transit(actor))
            settings_pass(sequencer, index, source->number, NULL);
    }
}

void handover_tell_others(struct world *world, const struct source *source, bool has_restored)
{
    for (struct source *other = world->watcher.next; other; other = other->next) {
        if (other == source)
            continue;
        if (has_restored)
            source_tell(other, FEED_RESTORED, "", 0);
        world_tell_waiting(world, other);
    }
}

/* The receiver -------------------------------------------------------------------------------- */

/* Takes the next untold arrivals that have one giver, and returns its name. */
static const char *take_batch(const struct world *world, struct source *source,
                              struct indices *actors)
{
    const char *from = source->arrivals[source->arrivals_told].from;
    for (actors->count = 0; source->arrivals_told < source->arrival_count;
         source->arrivals_told++) {
        const struct incoming *arrival = &source->arrivals[source->arrivals_told];
        uint32_t index = actor_of(world, source, source->arrivals_told);
        if (strcmp(arrival->from, from) != 0)
            break;
        if (index != NO_ACTOR && !source_is_past(source, arrival->guid, arrival->tenure))
            indices_push(actors, index);
    }
    return from;
}

void handover_tell(struct world *world, struct source *source)
{
    struct indices actors = {0};
    struct passage portrait = {0};
    while (source->arrivals_told < source->arrival_count && source_hears_calls(source)) {
        const char *from = take_batch(world, source, &actors);
        if (!actors.count || !source->events.told)
            continue;
        portrait_of_arrivals(world, source, &actors, &portrait);
        source_tell(source, FEED_ARRIVAL, from, strlen(from));
        source->events.told(source->events.context, portrait.preface.data, portrait.preface.size);
        source->events.told(source->events.context, portrait.frame.data, portrait.frame.size);
    }
    passage_free(&portrait);
    free(actors.items);
}

bool world_accept(struct world *world, struct source *source, struct reader *in,
                  struct throng_error *error)
{
    while (reader_left(in)) {
        uint64_t handle = read_u64(in), guid = read_u64(in);
        uint32_t index = tenure_find_arrival(&world->sequencer, source, guid, read_u32(in));
        if (in->failed || !is_handle(handle))
            return FAIL(error, THRONG_INVALID, "an ACCEPT has handles, NetGUIDs and tenures");
        if (index != NO_ACTOR && !tenure_accept(&world->sequencer, index, handle))
            return FAIL(error, THRONG_CONFLICT, "handle index %u is in use", handle_index(handle));
    }
    return true;
}

uint32_t handover_count(const struct world *world, const struct source *source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < source->arrival_count; i++)
        count += actor_of(world, source, i) != NO_ACTOR;
    return count;
}

void handover_give_back(struct world *world, struct source *source)
{
    for (uint32_t i = 0; i < source->arrival_count; i++) {
        uint32_t index = actor_of(world, source, i);
        struct source *giver = sources_find(world, source->arrivals[i].from);
        if (index != NO_ACTOR && giver && giver != source)
            send_to(world, giver, index, 0);
        else
            lifetime_end(&world->sequencer, index, source, false);
    }
}
