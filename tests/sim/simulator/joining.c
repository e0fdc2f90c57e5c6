/* Admission, being ready, and the first sync. */
#include "tests/sim/simulator/steps.h"

/* The first moment from which the client has been admitted to the space that it is in at `last`. */
static uint32_t stage_start(const struct history *history, uint32_t client, uint32_t last)
{
    const struct ref_seat *seat = &history->moments[last]->seats[client];
    while (last && history->moments[last - 1]->seats[client].admitted &&
           history->moments[last - 1]->seats[client].space == seat->space)
        last--;
    return last;
}

/* The script ---------------------------------------------------------------------------------- */

static bool awaits_admission(const struct play *play, uint32_t client)
{
    uint64_t connection = play->history.seats[client].connection;
    return play->history.model.await_admission && connection &&
           connection != play->clients[client].admitted;
}

static void admit(struct play *play, uint32_t client)
{
    uint64_t connection = play->history.seats[client].connection;
    uint32_t space = some_space(play);
    enum throng_status status =
        throng_server_admit(play->rig->server, play->clients[client].id, space);
    if (!connection || connection == play->clients[client].refused) {
        play_require(play, status != THRONG_OK, "a client that is gone or refused was admitted");
        return;
    }
    act_expect_ok(play, status);
    ledger_order(play, client, connection, space);
    play->draft->clients[client].ruled++;
    play->clients[client].admitted = connection;
    play->tallies->admissions++;
}

static void refuse(struct play *play, uint32_t client)
{
    struct play_client *who = &play->clients[client];
    act_expect_ok(play, throng_server_refuse(play->rig->server, who->id, PLAY_REFUSAL));
    who->refusals++;
    who->admitted = who->refused = play->history.seats[client].connection;
    who->visit->kicked |= visit_is_connected(who->visit);
}

static bool owes_answer(const struct visit *visit)
{
    return visit && visit->manual_ready && visit->real.entered &&
           visit->ready_frame <= visit->real.entered_frame;
}

static void be_ready(struct visit *visit)
{
    throng_client_ready(visit->real.client);
    visit->ready_early |= !visit->real.entered;
    visit->ready_frame = visit->real.entered ? visit->real.entered_frame + 1 : 0;
    visit->ready_us = visit->play->rig->now.us;
}

void joining_round(struct play *play)
{
    for (uint32_t client = 0; play_has(play, FEATURE_JOINING) && client < REF_CLIENTS; client++) {
        struct visit *visit = play->clients[client].visit;
        bool awaits = awaits_admission(play, client);
        if (awaits && play_one_in(play, 60))
            refuse(play, client);
        else if (play_one_in(play, awaits ? 6 : 300))
            admit(play, client);
        if (owes_answer(visit) ? play_one_in(play, 6)
                               : visit && !visit->real.entered && play_one_in(play, 30))
            be_ready(visit);
    }
}

void joining_finish(struct play *play)
{
    for (uint32_t client = 0; client < REF_CLIENTS; client++) {
        if (awaits_admission(play, client)) {
            admit(play, client);
            ledger_commit(play);
        }
        if (owes_answer(play->clients[client].visit))
            be_ready(play->clients[client].visit);
    }
}

/* What the appliance knows -------------------------------------------------------------------- */

bool joining_is_waiting(const struct visit *visit)
{
    const struct history *history = &visit->play->history;
    bool loading = visit->has_streamed && visit->play->rig->control_stalled;
    for (uint32_t level = 0; level < PLAY_LEVELS; level++)
        loading |= !(history->seats[visit->client].levels >> level & 1) &&
                   visit->editions[level] == TRUE_EDITION;
    return (loading && !visit->real.synced) ||
           (visit->manual_ready && (!visit->real.entered || owes_answer(visit) ||
                                    visit->real.space != history->seats[visit->client].space));
}

bool joining_was_ready(const struct visit *visit, uint32_t moment)
{
    const struct history *history = &visit->play->history;
    const struct observer *witness = &visit->witness;
    if (!visit->manual_ready && !play_has(visit->play, FEATURE_LEVELS))
        return true;
    return witness->synced && witness->synced_moment < moment &&
           stage_start(history, visit->client, history->count - 1) <= witness->synced_moment;
}

void joining_on_ready(void *rig, uint64_t client_id, uint32_t space)
{
    struct play *play = ((struct rig *)rig)->user;
    struct play_client *who = &play->clients[play_client_named(play, client_id)];
    who->ready = true;
    who->ready_space = space;
}

/* What a client is told ----------------------------------------------------------------------- */

static void on_entered(void *user, uint32_t space)
{
    struct observer *observer = user;
    const struct ref_seat *seat =
        &observer->visit->play->history.moments[observer_moment(observer)]
             ->seats[observer->visit->client];
    observer_require(observer, 0, seat->admitted && seat->space == space,
                     "a client entered a space that it is not admitted to");
    observer->visit->ready_early &= !observer_is_witness(observer) || !observer->entered;
    observer->entered = true;
    observer->synced = false;
    observer->space = space;
    observer->entered_frame = throng_client_stats(observer->client).frame;
}

/* Whether its client has said anything that the appliance may take for ready in the last stage. */
static bool may_be_ready(const struct visit *visit)
{
    return !visit->manual_ready || visit->ready_early ||
           visit->ready_frame > visit->witness.entered_frame;
}

static void on_synced(void *user)
{
    struct observer *observer = user;
    observer_require(observer, 0, observer->entered && !observer->synced,
                     "a sync without an entry before it");
    observer_require(observer, 0, !observer_is_witness(observer) || may_be_ready(observer->visit),
                     "a client was synced before it was ready");
    observer->synced = observer->sync_unchecked = true;
    observer->synced_moment = observer_moment(observer);
}

void joining_listen(struct throng_client_callbacks *callbacks)
{
    callbacks->entered = on_entered;
    callbacks->synced = on_synced;
}

/* A channel that it had in its last space goes on, even if its open has not been sent yet. */
static bool may_have_channel(const struct play *play, uint32_t client, uint32_t actor,
                             uint32_t moment)
{
    uint32_t start = stage_start(&play->history, client, moment);
    while (start--)
        if (history_standing(&play->history, start, client, actor) != FORBIDDEN)
            return true;
    return false;
}

/* An owner's call brings its actor. So does a multicast from before the client could decline. */
static bool may_come_with_call(const struct visit *visit, uint32_t actor, uint32_t moment)
{
    const struct play *play = visit->play;
    uint32_t start = stage_start(&play->history, visit->client, moment);
    for (uint32_t number = 1; number <= play->applied_call; number++) {
        const struct play_call *call = &play->calls[number];
        if (call->caller || (call->actor != actor && ref_whole(play->draft, call->actor) != actor))
            continue;
        if (call->to == THRONG_RPC_OWNER || call->moment < start || !visit->linked_us ||
            play->history.moments[call->moment]->us <= visit->linked_us)
            return true;
    }
    return false;
}

void joining_check_spawn(const struct observer *observer, uint32_t actor)
{
    const struct visit *visit = observer->visit;
    struct play *play = visit->play;
    uint32_t moment = observer_moment(observer);
    if (!observer_is_witness(observer) || !visit->manual_ready ||
        may_come_with_call(visit, actor, moment) ||
        may_have_channel(play, visit->client, actor, moment))
        return;
    observer_require(
        observer, actor,
        may_be_ready(visit) &&
            (visit->ready_early ||
             (observer->entered &&
              observer->space == play->history.moments[moment]->seats[visit->client].space)),
        "an actor came before its client was ready");
    play->tallies->awaited_spawns++;
}

/* The earliest moment at which the appliance can have taken the client for ready. */
static uint32_t earliest_ready(const struct observer *observer)
{
    const struct visit *visit = observer->visit;
    const struct history *history = &visit->play->history;
    uint32_t last = observer->synced_moment;
    uint64_t said_us = visit->dialled_us;
    if (visit->manual_ready && !visit->ready_early && visit->ready_us < history->moments[last]->us)
        said_us = visit->ready_us;
    /* A shard may never see a space that the client has left again. */
    uint32_t start =
        stage_start(history, visit->client, history_of_frame(history, observer->entered_frame));
    uint32_t first = (uint32_t)max_u64(start, history_at(history, said_us));

    /* It waits for the levels that the client had loaded by then. */
    for (uint32_t level = 0; level < PLAY_LEVELS; level++) {
        if (visit->editions[level] != TRUE_EDITION || visit->loaded_us[level] > visit->dialled_us)
            continue;
        while (first <= last &&
               !(history->moments[first]->seats[visit->client].levels >> level & 1))
            first++;
        observer_require(observer, 0, first <= last, "a client was synced without its levels");
    }
    return (uint32_t)min_u64(first, last);
}

void joining_check_packet(struct observer *observer)
{
    if (!observer->sync_unchecked)
        return;
    observer->sync_unchecked = false;
    struct play *play = observer->visit->play;
    const struct history *history = &play->history;
    uint32_t first = earliest_ready(observer), last = observer->synced_moment;
    if (history->moments[last]->seats[observer->visit->client].space != observer->space)
        return;
    /* A join or a leave can change a view within a frame. */
    uint32_t end = last;
    while (end + 1 < history->count &&
           history->moments[end + 1]->frame == history->moments[last]->frame)
        end++;
    for (uint32_t actor = 1; actor < history->moments[first]->world->end; actor++) {
        if (history_lowest(history, first, end, observer->visit->client, actor) < NEAR)
            continue;
        observer_require(observer, actor, observer_has(observer, actor),
                         "a client was synced before all that was relevant had arrived");
        observer_require(observer, actor, bulk_is_fresh(observer, actor, first, last),
                         "a client was synced before its bulk had arrived");
        play->tallies->synced_replicas++;
    }
}

void joining_check_end(const struct observer *observer)
{
    const struct play *play = observer->visit->play;
    const struct play_client *who = &play->clients[observer->visit->client];
    uint32_t space = play->history.seats[observer->visit->client].space;
    observer_require(observer, 0,
                     observer->synced && observer->space == space &&
                         throng_client_is_synced(observer->client),
                     "a client was never synced in its space");
    observer_require(observer, 0, who->ready && who->ready_space == space,
                     "the server was not told that a client is ready");
}
