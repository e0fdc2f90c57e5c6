/*
 * Whether a call is for a connection. The rules of the call's own frame decide, and at an edge that
 * has caught up that may be long past. It is inline since each connection judges every multicast.
 */
#pragma once

#include "dataplane/replication/stages.h"

/* The call's actor as it is now, or NULL. */
static inline const struct actor *living(const struct tick *tick, const struct call *call)
{
    const struct actor *actor = snapshot_actor(tick->snapshot, call->index);
    return actor && actor->born == call->actor->born ? actor : NULL;
}

static inline bool is_live(struct channel channel)
{
    return channel.block && !(channel.block->closing >> channel.lane & 1);
}

static inline bool is_near(const struct viewer *viewer, const struct place *place,
                           const struct actor *decider)
{
    float cull = decider->rules ? decider->rules->cull_distance : decider->cls->cull_distance;
    return viewer_distance(viewer, place) <= cull * cull;
}

static inline bool is_in_range(struct channel channel)
{
    const struct block *block = channel.block;
    return block && ((block->near | block->lingering) & ~block->closing) >> channel.lane & 1;
}

static inline bool is_ruled_since(const struct tick *tick, const struct call *call)
{
    if (call->frame == tick->snapshot->frame)
        return false;
    if (tick->viewer.view->ruled > call->frame)
        return true;
    const struct actor *actor = living(tick, call);
    if (!actor)
        return false;
    for (unsigned link = 0; actor && actor->ruled <= call->frame; link++) {
        if (link == call->leader_count)
            return false;
        actor = snapshot_actor(tick->snapshot, call->leaders[link].index);
    }
    return true;
}

struct past {
    struct view view;
    struct viewer viewer;
};

/*
 * The client as of the call's frame, or NULL if it was yet to be admitted. It is the tick's own
 * unless a rule has changed since. Its levels are the present ones, which a record must name.
 */
static inline const struct viewer *recall_viewer(const struct tick *tick, const struct call *call,
                                                 struct past *past)
{
    const struct viewer *now = &tick->viewer;
    if (LIKELY(!is_ruled_since(tick, call)))
        return now;
    struct viewer *then = &past->viewer;
    viewer_init(then, call->snapshot, now->client_id, now->connection_id, tick->recipient->view);
    if (tick->replicator->awaits_admission &&
        view_of_connection(now->view, now->connection_id)->admitted &&
        !view_of_connection(then->view, now->connection_id)->admitted)
        return NULL;
    past->view = *then->view;
    past->view.connection = now->view->connection;
    then->view = &past->view;
    return then;
}

/* Whoever has lost the actor since gets it as it was at the call, and nothing newer. */
enum due {
    NOT_DUE,
    DUE_AS_IT_WAS,
    DUE_AS_IT_IS,
};

static inline bool is_relevant(const struct tick *tick, const struct call *call,
                               struct channel channel, bool *near)
{
    uint32_t decider = call->index;
    enum verdict verdict = relevancy_judge(tick->snapshot, &tick->viewer, &decider);
    *near = verdict == VERDICT_IN_RANGE &&
            is_near(&tick->viewer, snapshot_place(tick->snapshot, call->index),
                    snapshot_actor(tick->snapshot, decider));
    return verdict_admits(verdict, *near || is_in_range(channel));
}

/* An edge does not know where a client looked from within a gap, so either end of that will do. */
static inline bool was_in_range(const struct tick *tick, const struct call *call,
                                const struct viewer *then, const struct actor *decider)
{
    return is_near(then, &call->place, decider) || (then->view->space == tick->viewer.view->space &&
                                                    is_near(&tick->viewer, &call->place, decider));
}

static inline enum due judge_multicast(const struct tick *tick, const struct call *call,
                                       const struct viewer *then, struct channel channel,
                                       bool *near)
{
    if (tick->waits && sync_client_declines(tick) && !is_live(channel))
        return NOT_DUE;
    bool lives = living(tick, call), is_as_then = then == &tick->viewer;
    if (lives && is_as_then)
        return is_relevant(tick, call, channel, near) ? DUE_AS_IT_IS : NOT_DUE;

    const struct actor *decider;
    enum verdict verdict =
        relevancy_judge_call(is_as_then ? tick->snapshot : call->snapshot, then, call, &decider);
    if (lives && verdict_admits(verdict, true) && is_relevant(tick, call, channel, near))
        return DUE_AS_IT_IS;
    bool lingers = is_in_range(channel) && place_is_located(&call->place);
    return verdict_admits(verdict, lingers || was_in_range(tick, call, then, decider))
               ? DUE_AS_IT_WAS
               : NOT_DUE;
}

static inline bool is_its_owner(const struct viewer *viewer, const struct actor *actor)
{
    return actor->owner == viewer->client_id &&
           verdict_admits(relevancy_screen(viewer, actor), false);
}

static inline enum due judge_owner_call(const struct tick *tick, const struct call *call,
                                        const struct viewer *then)
{
    if (!is_its_owner(then, call->actor))
        return NOT_DUE;
    const struct actor *now = living(tick, call);
    return now && is_its_owner(&tick->viewer, now) ? DUE_AS_IT_IS : DUE_AS_IT_WAS;
}

/* For a client that is entitled to the actor now. */
static inline bool was_entitled(const struct tick *tick, const struct call *call)
{
    struct past past;
    const struct viewer *then = recall_viewer(tick, call, &past);
    const struct actor *decider;
    return then == &tick->viewer ||
           (then &&
            verdict_admits(relevancy_judge_call(call->snapshot, then, call, &decider), true));
}
