#include "control/world/numbering.h"

#include "control/world/parts.h"

void world_number_calls(struct world *world, enum numbering_role role)
{
    world->sequencer.call_numbers.role = role;
    world->sequencer.call_numbers.own_series = random_u64(&world->config.random);
}

/* It awaits one frame at a time, so a call is settled within twice the edges' lag. */
static void settle(struct sequencer *sequencer, const struct source *source, uint64_t frame)
{
    struct series_count *count =
        source->series ? call_numbers_find(&sequencer->call_numbers, source->series) : NULL;
    if (!count || count->settled == count->had)
        return;
    if (count->awaited <= count->settled) {
        count->awaited = count->had;
        count->awaited_frame = sequencer->frame_number;
    }
    if (frame < count->awaited_frame)
        return;
    count->settled = frame < sequencer->frame_number ? count->awaited : count->had;
    if (source->events.settled)
        source->events.settled(source->events.context, count->settled);
}

void world_settle(struct world *world, uint64_t frame)
{
    for (const struct source *source = world->watcher.next; source; source = source->next)
        settle(&world->sequencer, source, frame);
}

void numbering_review(struct world *world, struct source *source)
{
    struct call_numbers *numbers = &world->sequencer.call_numbers;
    if (numbers->all_lack)
        numbers->cut_off += world_dismiss_own(world, THRONG_DISCONNECT_CUT_OFF);
    for (size_t at = 0; at < numbers->lacking.size; at += sizeof(uint64_t))
        numbers->cut_off +=
            world_dismiss(world, load_uint(numbers->lacking.data + at, sizeof(uint64_t)),
                          THRONG_DISCONNECT_CUT_OFF);
    if (numbers->role == NUMBERING_ALONE)
        settle(&world->sequencer, source, UINT64_MAX);
}

void world_put_numbers(const struct world *world, struct buffer *out)
{
    const struct call_numbers *numbers = &world->sequencer.call_numbers;
    for (uint32_t i = numbers->count; i--;)
        call_numbers_put(numbers, numbers->all[i].series, out);
}

bool world_has_calls_of(const struct world *world, const char *name)
{
    const struct source *source = sources_find(world, name);
    const struct call_numbers *numbers = &world->sequencer.call_numbers;
    for (uint32_t i = 0; source && i < numbers->count; i++)
        if (numbers->all[i].series == source->series)
            return numbers->all[i].has_returned;
    return false;
}

uint64_t world_calls_cut_off(const struct world *world)
{
    return world->sequencer.call_numbers.cut_off;
}
