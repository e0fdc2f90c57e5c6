#include "control/world/numbering.h"

#include "control/world/parts.h"

void world_number_calls(struct world *world, enum numbering_role role)
{
    world->sequencer.tallies.role = role;
    world->sequencer.tallies.own_series = random_u64(&world->config.random);
}

/* It awaits one frame at a time, so a call is settled within twice the edges' lag. */
static void settle(struct sequencer *sequencer, const struct source *source, uint64_t frame)
{
    struct tally *tally = source->series ? tallies_find(&sequencer->tallies, source->series) : NULL;
    if (!tally || tally->settled == tally->had)
        return;
    if (tally->awaited <= tally->settled) {
        tally->awaited = tally->had;
        tally->awaited_frame = sequencer->frame_number;
    }
    if (frame < tally->awaited_frame)
        return;
    tally->settled = frame < sequencer->frame_number ? tally->awaited : tally->had;
    if (source->events.settled)
        source->events.settled(source->events.context, tally->settled);
}

void world_settle(struct world *world, uint64_t frame)
{
    for (const struct source *source = world->watcher.next; source; source = source->next)
        settle(&world->sequencer, source, frame);
}

void numbering_review(struct world *world, struct source *source)
{
    struct tallies *tallies = &world->sequencer.tallies;
    if (tallies->all_lack)
        tallies->cut_off += world_dismiss_own(world, THRONG_DISCONNECT_CUT_OFF);
    for (size_t at = 0; at < tallies->lacking.size; at += sizeof(uint64_t))
        tallies->cut_off +=
            world_dismiss(world, load_uint(tallies->lacking.data + at, sizeof(uint64_t)),
                          THRONG_DISCONNECT_CUT_OFF);
    if (tallies->role == NUMBERING_ALONE)
        settle(&world->sequencer, source, UINT64_MAX);
}

void world_put_numbers(const struct world *world, struct buffer *out)
{
    const struct tallies *tallies = &world->sequencer.tallies;
    for (uint32_t i = tallies->count; i--;)
        tallies_put(tallies, tallies->all[i].series, out);
}

bool world_has_calls_of(const struct world *world, const char *name)
{
    const struct source *source = sources_find(world, name);
    const struct tallies *tallies = &world->sequencer.tallies;
    for (uint32_t i = 0; source && i < tallies->count; i++)
        if (tallies->all[i].series == source->series)
            return tallies->all[i].has_returned;
    return false;
}

uint64_t world_calls_cut_off(const struct world *world)
{
    return world->sequencer.tallies.cut_off;
}
