#include "control/world/tap/portrait.h"

#include "control/world/tap/admissions.h"
#include "control/world/tap/describe.h"
#include "protocol/base/error.h"

static bool is_sitter(const struct pen *pen, const struct tracked *actor)
{
    return actor->guid &&
           (!pen->source || (actor->source == pen->source && !tracked_is_in_transit(actor)));
}

static void put_spawns(struct pen *pen)
{
    const struct sequencer *sequencer = pen->sequencer;
    unsigned ranks = 1U << RANK_FREE; /* that there may be */
    for (enum rank rank = RANK_FREE; ranks >> rank; rank++) {
        for (uint32_t index = 0; index < sequencer->actor_end; index++) {
            const struct tracked *actor = &sequencer->actors[index];
            if (!is_sitter(pen, actor))
                continue;
            ranks |= 1U << rank_of(actor);
            if (rank_of(actor) == rank)
                describe_spawn(pen, index);
        }
    }
}

static bool fits(const struct passage *passage)
{
    return passage_size(passage) < MAX_FEED_MESSAGE_BYTES;
}

static bool paint(const struct world *world, const struct source *source, struct passage *passage,
                  struct throng_error *error)
{
    const struct snapshot *snapshot = world_snapshot(world);
    struct pen pen = pen_begin(world, source, passage, snapshot->frame, snapshot->time_us);
    const struct sequencer *sequencer = pen.sequencer;
    for (uint32_t cls = 0; !source && cls < sequencer->classes_announced; cls++)
        pen_declare_class(&pen, cls);
    for (uint32_t i = 0; !source && i < sequencer->assets_announced; i++)
        pen_declare_asset(&pen, sequencer->assets.paths[i], strlen(sequencer->assets.paths[i]));

    pen_whole(&pen);
    put_spawns(&pen);
    describe_clients(&pen);
    if (!source)
        admissions_paint(&pen);
    for (uint32_t index = 0; index < sequencer->actor_end && fits(passage); index++)
        if (is_sitter(&pen, &sequencer->actors[index]))
            describe_state(&pen, index);
    if (!source)
        pen_due(&pen);
    else if (source->series)
        call_numbers_put(&sequencer->call_numbers, source->series, pen.out);
    pen_finish(&pen, passage);
    return fits(passage) ||
           FAIL(error, THRONG_INVALID,
                "the actors and their items take more than %d MiB, the most that a feed sends at "
                "once; %s",
                MAX_FEED_MESSAGE_BYTES >> 20,
                source ? "start fresh instead of taking up"
                       : "so large a world cannot be observed");
}

bool portrait_of_source(const struct world *world, const struct source *source,
                        struct passage *passage, struct throng_error *error)
{
    return paint(world, source, passage, error);
}

bool portrait_of_world(const struct world *world, struct passage *passage,
                       struct throng_error *error)
{
    return paint(world, NULL, passage, error);
}

static void for_each_arrival(struct pen *pen, const struct indices *roots,
                             void (*put)(struct pen *pen, uint32_t index))
{
    for (const uint32_t *root = roots->items; root < roots->items + roots->count; root++)
        for (uint32_t at = *root; at != NO_ACTOR; at = family_after(pen->sequencer, *root, at))
            if (pen->sequencer->actors[at].source == pen->source)
                put(pen, at);
}

void portrait_of_arrivals(const struct world *world, const struct source *source,
                          const struct indices *roots, struct passage *passage)
{
    const struct snapshot *snapshot = world_snapshot(world);
    struct pen pen = pen_begin(world, source, passage, snapshot->frame, snapshot->time_us);
    for_each_arrival(&pen, roots, describe_spawn);
    for_each_arrival(&pen, roots, describe_viewers);
    for_each_arrival(&pen, roots, describe_state);
    pen_finish(&pen, passage);
}
