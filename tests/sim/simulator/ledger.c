/*
 * Which commit became which frame. This listens to the feed itself, since the SDK does not tell the
 * NetGUID of an actor that was destroyed before its spawn was answered.
 */
#include <stdlib.h>

#include "protocol/feed.h"
#include "tests/sim/simulator/play.h"

static void keep_draft(struct play *play)
{
    assert(play->commit_count < PLAY_COMMITS);
    const struct ref_world *world = play->commits[play->commit_count++] = ref_copy(play->draft);
    /* Also when this commit merges with later ones. */
    for (uint32_t actor = 0; actor < world->end; actor++)
        if (!play->history.at_spawn[actor])
            play->history.at_spawn[actor] = &world->actors[actor];
}

void ledger_open(struct play *play)
{
    play->draft = ref_create();
    keep_draft(play);
    play->history.model = play->rig->options.model;
    history_add(&play->history, play->commits[0], play->rig->options.first_frame, 0);
}

void ledger_close(struct play *play)
{
    history_free(&play->history);
    for (uint32_t i = 0; i < play->commit_count; i++)
        free(play->commits[i]);
    free(play->draft);
    map_free(&play->actor_by_handle);
    map_free(&play->actor_by_guid);
}

/* Whatever the SDK sends has all that was committed by then. */
static void note_sent(struct play *play)
{
    while (play->sent_count < throng_server_stats(play->rig->server).commits_sent)
        play->sent[play->sent_count++] = play->commits[play->commit_count - 1];
}

void ledger_commit(struct play *play)
{
    note_sent(play);
    keep_draft(play);
    rig_commit(play->rig);
}

static void read_spawn(struct play *play, struct reader *in)
{
    uint32_t actor = map_get(&play->actor_by_handle, read_u64(in));
    uint64_t guid = read_u64(in);
    play_require(play, actor != MAP_NONE && !play->actors[actor].guid, "a spawn was made up");
    play_require(play, guid && guid % 2 == 0, "a spawn was not given a dynamic NetGUID");
    play_require(play, map_get(&play->actor_by_guid, guid) == MAP_NONE, "a NetGUID was reused");
    play->actors[actor].guid = guid;
    map_put(&play->actor_by_guid, guid, actor);
}

static void read_committed(struct play *play, struct reader *in)
{
    uint64_t frame = read_u64(in);
    while (reader_left(in))
        read_spawn(play, in);
    note_sent(play);
    play_require(play, play->applied_count < play->sent_count, "a commit was made up");

    const struct ref_world *before = history_last(&play->history)->world;
    const struct ref_world *after = play->sent[play->applied_count++];
    play->applied_us = play->rig->now.us;
    history_add(&play->history, after, frame, play->applied_us);
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        if (before->clients[client].traits[THRONG_CLIENT_TRAIT_RATE] !=
            after->clients[client].traits[THRONG_CLIENT_TRAIT_RATE])
            play->clients[client].rate_changed_us = play->applied_us;
}

static void read_member(struct play *play, struct reader *in, bool joined)
{
    read_u64(in);
    uint64_t id = read_u64(in);
    uint32_t client = 0;
    while (client < REF_CLIENTS && play->clients[client].id != id)
        client++;
    play_require(play, client < REF_CLIENTS && play->history.connected[client] != joined,
                 "a client's joins and leaves do not alternate");
    play->history.connected[client] = joined;
    const struct moment *last = history_last(&play->history);
    history_add(&play->history, last->world, last->frame, play->rig->now.us);
}

void ledger_read_feed(struct rig *rig, const uint8_t *data, size_t size)
{
    struct reader stream = reader_of(data, size), in;
    enum feed_type type;
    while (reader_left(&stream)) {
        enum feed_cut cut = feed_cut(&stream, MAX_FEED_MESSAGE_BYTES, &type, &in);
        play_require(rig->user, cut == FEED_CUT_WHOLE, "the feed's output is not whole messages");
        if (type == FEED_COMMITTED)
            read_committed(rig->user, &in);
        else if (type == FEED_JOINED || type == FEED_LEFT)
            read_member(rig->user, &in, type == FEED_JOINED);
    }
}

/* The appliance makes frames of its own as slow actors fall due, and their old states expire. */
void ledger_keep_time(struct play *play)
{
    const struct moment *last = history_last(&play->history);
    uint64_t frame = world_status(play->rig->world).frame, now_us = play->rig->now.us;
    bool expiring = false;
    if (now_us >= last->us + 2 * model_tick_us(&play->history.model))
        for (int i = 0; i < PLAY_CLASSES; i++)
            expiring |= last->us <
                        play->applied_us + history_lag_us(&play->history, &play->classes[i].spec);
    if (frame != last->frame || expiring)
        history_add(&play->history, last->world, frame, now_us);
}
