#include <stdlib.h>

#include "control/world/origin.h"
#include "control/world/parts.h"
#include "control/world/tap/portrait.h"
#include "protocol/schema/definition.h"
#include "tests/sim/simulator/copy.h"

enum {
    COPIED_ONE_IN = 37, /* of the seeds */
};

struct copies {
    struct rig *rig;
    struct play_tallies *tallies;
    struct world_hooks hooks; /* the rig's */
    struct random random;
    struct copy observers[2], mirror;
    struct gist gist;
    uint64_t call_end;
};

/* A copy -------------------------------------------------------------------------------------- */

static void ignore_snapshot(void *context, const struct snapshot *snapshot)
{
    (void)context, (void)snapshot;
}

static void release(void *context, struct garbage *garbage)
{
    (void)context;
    garbage_release(garbage);
}

static struct receipt commit(struct copy *copy, const uint8_t *operations, size_t size)
{
    struct receipt receipt;
    struct throng_error error;
    if (!world_commit(copy->world, copy->source, operations, size, copy->rig->now.us, &receipt,
                      &error))
        cr_assert_fail("%s", error.message);
    return receipt;
}

/* A foreign world adopts another id first, and so has NetGUIDs that the original never issues. */
static void copy_open(struct copy *copy, struct copies *copies, bool is_foreign)
{
    struct world_config config = *world_config(copies->rig->world);
    config.hooks = (struct world_hooks){ignore_snapshot, release, NULL};
    config.random = random_split(&copies->random);
    *copy = (struct copy){copies->rig, copies->tallies, world_create(&config),
                          .is_foreign = is_foreign};
    copy->source = world_attach(copy->world, &(struct source_events){0});
    uint8_t whole[1 + 8 + 8];
    put_u64(put_u64(put_u8(whole, OPERATION_WHOLE), 2), bit_at(50));
    if (is_foreign)
        commit(copy, whole, sizeof whole);
}

static void copy_close(struct copy *copy)
{
    if (!copy->world)
        return;
    world_unfollow(copy->rig->world, &copy->follower);
    if (copy->source)
        world_detach(copy->world, copy->source);
    else
        mirror_close(copy->world);
    world_destroy(copy->world);
    map_free(&copy->guids);
    buffer_free(&copy->originals);
    map_free(&copy->places);
}

static void take_declare(struct copy *copy, struct reader in)
{
    uint32_t number = read_u16(&in);
    const struct throng_class *cls = world_add_class(
        copy->world, must_have(definition_read(NULL, in.at, reader_left(&in), NULL)), NULL);
    require(cls && (number < copy->declared ||
                    world_declare(copy->world, copy->source, copy->declared++, cls, NULL)),
            "a copy has refused a class");
    require(number < copy->declared, "a class was declared out of turn");
}

static void take_frame(struct copy *copy, struct reader in)
{
    copy->frame = read_u64(&in);
    copy->time_us = read_u64(&in);
    copy->own_frame = world_snapshot(copy->world)->frame;
    struct receipt receipt = commit(copy, in.at, reader_left(&in));
    for (uint32_t i = 0; i < receipt.spawned_count; i++) {
        uint64_t guid = receipt.spawned[i].guid;
        uint64_t original = (receipt.spawned[i].handle & ~bit_at(63)) >> HANDLE_INDEX_BITS;
        require(guid, "a copy has lost a spawn");
        must(map_put(&copy->guids, guid, (uint32_t)copy->originals.size) &&
             buffer_append(&copy->originals, &original, sizeof original));
        uint32_t index = world_actor_index(copy->world, guid);
        must(index == NO_ACTOR ||
             map_put(&copy->places, copy->is_foreign ? original : guid, index));
    }
}

static void take_messages(struct copy *copy, const struct buffer *messages)
{
    struct reader stream = reader_of(messages->data, messages->size), in;
    for (enum feed_type type; reader_left(&stream);) {
        require(feed_cut(&stream, SIZE_MAX, &type, &in) == FEED_CUT_WHOLE,
                "a passage is not whole messages");
        if (type == FEED_DECLARE)
            take_declare(copy, in);
        else if (type == FEED_FRAME)
            take_frame(copy, in);
        else
            require(type == FEED_ASSET &&
                        world_add_asset(copy->world, (const char *)in.at, reader_left(&in), NULL),
                    "a copy has refused an asset");
    }
}

static void take_passage(void *context, const struct passage *passage)
{
    struct copy *copy = context;
    if (passage->preface.size)
        take_messages(copy, &passage->preface);
    take_messages(copy, &passage->frame);
    copy->has_news = true;
}

/* A mirror ------------------------------------------------------------------------------------ */

static void mirror_passage(struct copy *copy, const struct passage *passage,
                           const struct buffer *frame)
{
    struct throng_error error;
    struct told_frame told;
    uint8_t *bytes = must_have(malloc(passage_size(passage)));
    struct reader in = {bytes, .end = put_passage(bytes, passage)};
    if (mirror_read_passage(copy->world, in, &told, &error) != MIRROR_APPLIED)
        cr_assert_fail("%s", error.message);
    free(bytes);
    copy->frame = told.number;
    copy->time_us = told.time_us;
    if (!frame->size)
        return;
    in = reader_of(frame->data, frame->size);
    require(told_frame_read(&in, &told), "a gist is no FRAME");
    mirror_adopt(copy->world, world_id_of(copy->rig->world), copy->rig->now.us);
    if (mirror_take_frame(copy->world, &told, copy->rig->now.us, &error) != MIRROR_APPLIED)
        cr_assert_fail("%s", error.message);
    copy->own_frame = world_snapshot(copy->world)->frame - 1;
    for (uint32_t index = 0; index < world_snapshot(copy->world)->actor_end; index++) {
        const struct actor *actor = snapshot_actor(world_snapshot(copy->world), index);
        must(!actor || map_put(&copy->places, actor->guid, index));
    }
}

static void mirror_frame(void *context, const struct passage *passage)
{
    struct copy *copy = context;
    mirror_passage(copy, passage, copy->lags ? &copy->follower.gist->frame : &passage->frame);
}

static void mirror_catch_up(struct copies *copies, bool is_as_if_anew)
{
    struct copy *copy = &copies->mirror;
    if (!copy->world) {
        copy_open(copy, copies, false);
        world_detach(copy->world, copy->source);
        copy->source = NULL;
        mirror_open(copy->world);
        copy->follower = (struct follower){mirror_frame, copy, &copies->gist, NULL};
        world_follow_frames(copies->rig->world, &copy->follower);
    }
    if (is_as_if_anew)
        mirror_change_original(copy->world);
    struct passage portrait = {0};
    require(portrait_of_world(copies->rig->world, &portrait, NULL), "there is no portrait");
    mirror_passage(copy, &portrait, &portrait.frame);
    passage_free(&portrait);
    copy_compare(copy, LIKE_THE_SNAPSHOT, 0);
    copy->lags = false;
}

/* The play ------------------------------------------------------------------------------------ */

static void on_published(void *context, const struct snapshot *snapshot)
{
    struct copies *copies = context;
    copies->hooks.publish(copies->hooks.context, snapshot);
    for (struct copy *copy = copies->observers; copy < copies->observers + 2; copy++) {
        require(copy->has_news == copy->follows, "the tap has missed a frame");
        if (copy->follows)
            copy_compare(copy, LIKE_THE_FRAME, snapshot->call_end - copies->call_end);
        copies->tallies->copied_frames += copy->follows;
        copy->has_news = false;
    }
    if (copies->mirror.world)
        copy_compare(&copies->mirror, copies->mirror.lags ? LIKE_THE_GIST : LIKE_THE_FRAME,
                     snapshot->call_end - copies->call_end);
    copies->call_end = snapshot->call_end;
}

static void on_retired(void *context, struct garbage *garbage)
{
    const struct world_hooks *hooks = &((struct copies *)context)->hooks;
    hooks->retire(hooks->context, garbage);
}

static void come_or_go(struct copies *copies, struct copy *copy, bool is_foreign)
{
    struct world *world = copies->rig->world;
    if (copy->follows) {
        world_unfollow(world, &copy->follower);
        copy->follows = false;
        return;
    }
    copies->tallies->caught_up += copy->world != NULL;
    if (!copy->world)
        copy_open(copy, copies, is_foreign);
    copy->follower = (struct follower){take_passage, .context = copy};
    require(world_follow(world, &copy->follower, NULL), "there is no portrait");
    copy_compare(copy, LIKE_THE_SNAPSHOT, 0);
    copy->follows = true;
    copy->has_news = false;
}

static void take_up(struct copies *copies, const struct source *source)
{
    struct copy copy;
    struct passage portrait = {0};
    require(portrait_of_source(copies->rig->world, source, &portrait, NULL),
            "there is no portrait");
    copy_open(&copy, copies, false);
    take_passage(&copy, &portrait);
    copy_compare(&copy, LIKE_THE_WRITES, 0);
    for (uint32_t i = 0; i < source->binding_capacity; i++) {
        const struct binding *binding = &source->bindings[i];
        if (binding->handle)
            require(sequencer_find_actor(&copy.world->sequencer, copy.source, binding->handle) ==
                        world_actor_index(
                            copy.world, copies->rig->world->sequencer.actors[binding->actor].guid),
                    "a portrait has another handle for an actor");
    }
    passage_free(&portrait);
    copy_close(&copy);
}

static bool one_in(struct copies *copies, uint32_t count)
{
    return random_u64(&copies->random) % count == 0;
}

struct copies *copies_open(struct rig *rig, struct play_tallies *tallies)
{
    uint64_t seed = rig->options.seed;
    if (seed % COPIED_ONE_IN)
        return NULL;
    struct world_hooks *hooks = &rig->world->config.hooks;
    struct copies *copies = must_have(calloc(1, sizeof *copies));
    *copies = (struct copies){rig, tallies, *hooks, random_from_number(seed), .call_end = 0};
    *hooks = (struct world_hooks){on_published, on_retired, copies};
    if (one_in(copies, 2))
        come_or_go(copies, &copies->observers[0], false);
    return copies;
}

void copies_round(struct copies *copies)
{
    for (size_t i = 0; copies && i < COUNT_OF(copies->observers); i++)
        if (one_in(copies, copies->observers[i].follows ? 50 : 20))
            come_or_go(copies, &copies->observers[i], i == 1);
    if (copies && one_in(copies, 15)) {
        if (copies->mirror.world && !copies->mirror.lags)
            copies->mirror.lags = true;
        else
            mirror_catch_up(copies, one_in(copies, 2));
    }
    if (copies && copies->rig->world->watcher.next && one_in(copies, 25))
        take_up(copies, copies->rig->world->watcher.next);
}

void copies_close(struct copies *copies)
{
    if (!copies)
        return;
    for (size_t i = 0; i < COUNT_OF(copies->observers); i++)
        copy_close(&copies->observers[i]);
    copy_close(&copies->mirror);
    gist_free(&copies->gist);
    copies->rig->world->config.hooks = copies->hooks;
    free(copies);
}
