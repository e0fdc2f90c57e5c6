#include "control/world/world.h"

#include <stdlib.h>

#include "control/world/handover.h"
#include "control/world/neighbours/neighbours.h"
#include "control/world/origin.h"
#include "control/world/parts.h"
#include "protocol/base/error.h"

enum {
    MAX_RETIRED_BYTES = 256 << 20,
    MAX_WAITING_CALLS = MAX_CALLS_IN_COMMIT,
    /* A feed that was read just before may still bring several commits. */
    LAST_CALL = TABLE_ENTRIES - MAX_CALLS_IN_COMMIT,
    LONGEST_LEAP = 1 << 30, /* a shard keeps 32 bits of the frames that a client has had */
};

struct world *world_create(const struct world_config *config)
{
    struct world *world = must_have(calloc(1, sizeof *world));
    world->config = *config;
    struct random *random = &world->config.random;
    builder_init(&world->builder, &world->config, &world->heap, random_u64(random) | 1);
    sequencer_init(&world->sequencer, &world->config, &world->heap, &world->builder.standings,
                   random_u64(random));
    world->sequencer.sources = &world->watcher.next;
    world->upstream = (struct upstream){&world->sequencer, .draft = &world->builder.draft};
    admission_init(&world->admission, &world->config.capacity, &world->builder.views,
                   &world->upstream, news_of_clients(world), random);
    kept_calls_init(&world->upstream.kept, &world->admission.roll);
    return world;
}

void world_destroy(struct world *world)
{
    if (!world)
        return;
    sources_destroy(world);
    kept_calls_destroy(&world->upstream.kept);
    admission_destroy(&world->admission);
    sequencer_destroy(&world->sequencer);
    builder_destroy(&world->builder);
    heap_destroy(&world->heap);
    free(world);
}

const struct world_config *world_config(const struct world *world)
{
    return &world->config;
}

const struct snapshot *world_snapshot(const struct world *world)
{
    return world->builder.draft.published;
}

struct admission *world_admission(struct world *world)
{
    return &world->admission;
}

struct mailbox *world_mailbox(struct world *world, uint32_t shard)
{
    assert(shard < world->config.capacity.shards);
    return &world->admission.mailboxes[shard];
}

/* Frames -------------------------------------------------------------------------------------- */

static bool owes_frame(const struct world *world)
{
    return world->owes_frame || world->tap.strays.size;
}

static void make_frame(struct world *world, uint64_t now_us)
{
    const struct buffer *frame = &world->sequencer.frame;
    bool is_needed = owes_frame(world) || now_us >= world->builder.space.next_rest_us;
    world->builder.draft.deep_wanted = admission_deep_wanted(&world->admission);
    if (world->lookout)
        lookout_note(world);
    if (!sequencer_make_frame(&world->sequencer, now_us, is_needed))
        return;
    world->owes_frame = false;
    if (world->tap.followers)
        tap_frame(world);
    sequencer_finish_frame(&world->sequencer);
    builder_apply(&world->builder, frame->data, frame->size);
}

static void number_next_frame(struct world *world, uint64_t frame)
{
    uint64_t *last = &world->sequencer.frame_number;
    if (frame > *last + LONGEST_LEAP)
        world_dismiss_own(world, THRONG_DISCONNECT_CUT_OFF);
    *last = max_u64(frame, *last + 1) - 1;
    world->owes_frame = true;
}

void world_owe_frame(struct world *world)
{
    world->owes_frame = true;
}

void world_leap(struct world *world, uint64_t frame, uint64_t now_us)
{
    number_next_frame(world, frame);
    make_frame(world, now_us);
}

/* Were the leader's empty commits no frames, the time of others' would hang on who came first. */
static void keep_time(struct world *world, uint64_t now_us)
{
    struct sequencer *sequencer = &world->sequencer;
    timekeeper_note(&sequencer->timekeeper, sequencer->commit_time,
                    model_tick_us(&world->config.model), now_us);
    uint32_t leader = sequencer->timekeeper.leader;
    if (sequencer->commit_time.source == leader)
        world->owes_frame |= world->has_led_others;
    world->has_led_others = leader && sequencer->commit_time.source != leader &&
                            (world->has_led_others || sequencer->written.count);
}

static void date_commit(struct world *world, uint64_t now_us)
{
    struct sequencer *sequencer = &world->sequencer;
    if (world->mirror.source) {
        number_next_frame(world, world->mirror.frame);
        sequencer->timekeeper.time_us = world->mirror.time_us;
    } else {
        keep_time(world, now_us);
    }
}

/* What a commit does besides its frame, which must come first. */
static void follow_up(struct world *world, struct source *source)
{
    struct sequencer *sequencer = &world->sequencer;
    loose_links_tell_edges(sequencer);
    settings_note(sequencer, source);
    handover_follow(world, source);
    for (size_t at = 0; at < sequencer->dismissals.size; at += sizeof(struct dismissal))
        roll_dismiss(&world->admission.roll, (struct dismissal *)(sequencer->dismissals.data + at));
    if (sequencer->consumed)
        kept_calls_consume(&world->upstream.kept, source, sequencer->consumed);
}

bool world_commit(struct world *world, struct source *source, const uint8_t *operations,
                  size_t size, uint64_t now_us, struct receipt *receipt, struct throng_error *error)
{
    struct sequencer *sequencer = &world->sequencer;
    const struct draft *draft = &world->builder.draft;
    bool has_room = draft->published->call_end - draft->calls_passed < LAST_CALL ||
                    FAIL(error, THRONG_LIMIT, "more than %d calls wait for a shard", LAST_CALL);
    if (!has_room || !validate_commit(sequencer, source, reader_of(operations, size), error)) {
        world->commits_refused++;
        return false;
    }
    uint64_t world_id = sequencer->world_id;
    bool restores = sequencer->whole.claims_count;
    world->restores += restores;
    world->now_us = world->committed_us = now_us;
    if (sequencer->whole.is_stated && whole_clear_away(sequencer, source))
        make_frame(world, now_us);
    apply_commit(sequencer, source, reader_of(operations, size));
    handover_transfer(world, source);
    numbering_review(world, source);
    date_commit(world, now_us);
    make_frame(world, now_us);
    follow_up(world, source);
    if (sequencer->world_id != world_id)
        news_of_adoption(world);
    handover_tell_others(world, source, restores);
    if (world->lookout)
        lookout_tell(world);

    world->commits++;
    world->next_step_us = now_us + 2 * model_tick_us(&world->config.model);
    *receipt =
        (struct receipt){sequencer->frame_number, sequencer->spawned, sequencer->spawned_count};
    return true;
}

bool world_wants_frame(const struct world *world, uint64_t now_us)
{
    uint64_t due_us = min_u64(world->sequencer.next_due_us, world->builder.space.next_rest_us);
    return now_us >= max_u64(owes_frame(world) ? 0 : due_us, world->next_step_us);
}

void world_poll(struct world *world, struct instant now)
{
    world->now_us = now.us;
    sources_review(world);
    draft_pass_calls(&world->builder.draft, admission_calls_passed(&world->admission),
                     &world->config.hooks);
    heap_collect(&world->heap);
    admission_read_mail(&world->admission, now.unix_s);

    if (!world->mirror.source && world_wants_frame(world, now.us)) {
        make_frame(world, now.us);
        world->next_step_us = now.us + model_tick_us(&world->config.model);
    }
    if (world->lookout)
        lookout_tell(world);
}

bool world_is_backed_up(const struct world *world)
{
    const struct draft *draft = &world->builder.draft;
    return world->heap.retired_bytes > MAX_RETIRED_BYTES || world->admission.overflow.size ||
           draft->published->call_end - draft->calls_passed > MAX_WAITING_CALLS;
}
