/* Calls to clients: each runs at most once, and a reliable one exactly once and in order. */
#include "tests/sim/simulator/steps.h"

/* Making them --------------------------------------------------------------------------------- */

struct play_call *calls_add(struct play *play, uint32_t actor, int rpc)
{
    const struct throng_rpc_spec tear_off = {.to = THRONG_RPC_MULTICAST, .reliable = true};
    const struct throng_rpc_spec *spec =
        rpc == TEAR_OFF ? &tear_off : &play->actors[actor].cls->rpcs[rpc];
    GROW(play->calls, play->call_capacity, play->last_call + 2);
    struct play_call *call = &play->calls[++play->last_call];
    *call = (struct play_call){actor, .rpc = rpc, .reliable = spec->reliable, .to = spec->to,
                               .commit = play->draft->commit};
    return call;
}

int calls_choose_rpc(struct play *play, uint32_t actor, bool to_server)
{
    const struct throng_class_spec *cls = play->draft->actors[actor].cls;
    for (uint32_t i = 0, first = play_pick(play, PLAY_RPCS); i < cls->rpc_count; i++) {
        uint32_t rpc = (first + i) % cls->rpc_count;
        if ((cls->rpcs[rpc].to == THRONG_RPC_SERVER) == to_server)
            return (int)rpc;
    }
    return -1;
}

void act_call(struct play *play, uint32_t actor, struct targets targets)
{
    int rpc = calls_choose_rpc(play, actor, false);
    if (rpc < 0)
        return;
    const struct throng_property_spec *cargo = &play->actors[actor].cls->rpcs[rpc].args[1];
    struct recipe recipe = act_recipe(play, targets);
    struct throng_value args[] = {throng_uint(play->last_call + 1),
                                  choose_value(play, cargo, (struct throng_value){0}, &recipe)};
    enum throng_status status = throng_server_call(play->rig->server, play->actors[actor].handle,
                                                   rpc, args, COUNT_OF(args));
    if (!act_is_taken(play, status, actor, act_dead_target(play, targets, &recipe)))
        return;
    calls_add(play, actor, rpc)->cargo = value_remember(play, cargo, args[1]);
    play->draft->actors[actor].forced++;
}

static void allow_time(struct play *play, struct play_call *call)
{
    call->until_us = play->rig->now.us + deadline_at_once_us(&play->history.model);
    play->actors[call->actor].called_us = call->until_us;
}

void calls_apply(struct play *play)
{
    const struct moment *now = history_last(&play->history);
    for (; play->applied_call < play->last_call; play->applied_call++) {
        struct play_call *call = &play->calls[play->applied_call + 1];
        if (call->caller)
            continue;
        if (call->commit > now->world->commit)
            break;
        call->moment = play->history.count - 1;
        allow_time(play, call);
    }
}

/* Running them -------------------------------------------------------------------------------- */

struct play_call *calls_identify(struct play *play, uint32_t actor, int rpc,
                                 const struct throng_value *args, size_t count)
{
    uint64_t number = count == 2 ? args[0].as.natural : 0;
    play_require(play, number && number <= play->last_call, "a call was made up");
    struct play_call *call = &play->calls[number];
    play_require(play, call->actor == actor && call->rpc == rpc, "a call ran as another");
    uint32_t cargo = value_remember(play, &play->actors[actor].cls->rpcs[rpc].args[1], args[1]);
    play_require(play, value_fingerprint(play, cargo) == value_fingerprint(play, call->cargo),
                 "a call's arguments changed on the way");
    return call;
}

static uint64_t *ran_at(const struct observer *observer, struct play_call *call)
{
    return &call->ran[observer_is_witness(observer)];
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    struct observer *observer = user;
    struct visit *visit = observer->visit;
    struct play *play = visit->play;
    uint32_t actor = observer_actor(observer, replica);
    struct copy *copy = observer_copy(observer, actor);
    struct play_call *call = calls_identify(play, actor, rpc, args, count);
    uint32_t number = (uint32_t)(call - play->calls);
    observer_require(observer, actor, !call->caller && call->moment,
                     "a call ran before its commit");
    observer_require(observer, actor, !(*ran_at(observer, call) >> visit->number & 1),
                     "a call ran twice");
    *ran_at(observer, call) |= bit_at(visit->number);
    observer_require(observer, actor,
                     call->to != THRONG_RPC_OWNER ||
                         ref_owner(audience_world(&play->history, call), actor) == visit->client,
                     "an owner's call went to another client");

    records_check(observer, actor, replica);
    observer_require(observer, actor, records_is_as_new(observer, actor, call->moment),
                     "a call ran on values from before it");
    /* A subobject's calls wait while its actor is not there, and others may pass them. */
    uint32_t *last = play->draft->actors[actor].outer ? &copy->last_call : &observer->last_call;
    observer_require(observer, actor, !call->reliable || number > *last,
                     "reliable calls ran out of order");
    *last = call->reliable ? number : *last;
    play->tallies->client_calls++;
}

void calls_listen(struct throng_client_callbacks *callbacks)
{
    callbacks->called = on_called;
}

void calls_check_ending(struct observer *observer, uint32_t actor,
                        enum throng_despawn_reason reason)
{
    struct play *play = observer->visit->play;
    if (reason != THRONG_DESPAWN_TORN_OFF || !play->draft->actors[actor].torn_off)
        return;
    struct play_call *call = &play->calls[play->last_call];
    while (call->actor != actor || call->rpc != TEAR_OFF)
        call--;
    *ran_at(observer, call) |= bit_at(observer->visit->number);
    observer_require(observer, actor, records_is_as_new(observer, actor, call->moment),
                     "an actor was torn off without its last values");
    play->tallies->tear_offs++;
}

/* Those that must run ------------------------------------------------------------------------- */

static bool is_listening(const struct visit *visit, const struct play_call *call)
{
    const struct history *history = &visit->play->history;
    const struct moment *then = history->moments[call->moment];
    return visit->linked_us && visit->linked_us < then->us &&
           history->moments[call->moment - 1]->seats[visit->client].admitted &&
           (call->to == THRONG_RPC_OWNER || joining_was_ready(visit, call->moment));
}

/* A subobject is shown only with its actor, and so are its calls. */
static bool could_run(const struct observer *observer, const struct play_call *call)
{
    const struct play *play = observer->visit->play;
    uint32_t outer = play->draft->actors[call->actor].outer;
    const struct copy *whole = &observer->copies[outer];
    return !outer ||
           (whole->spawned_us && whole->spawned_us < play->history.moments[call->moment]->us &&
            (whole->held || whole->destroyed));
}

/* A tear-off shows at its close, which may come after later calls. */
static void settle(struct observer *observer, uint32_t last, bool ended)
{
    struct play *play = observer->visit->play;
    for (uint32_t number = ended ? 1 : observer->settled_call + 1; number <= last; number++) {
        struct play_call *call = &play->calls[number];
        if (!(call->due >> observer->visit->number & 1) || !could_run(observer, call) ||
            (call->rpc == TEAR_OFF && !ended))
            continue;
        observer_require(observer, call->actor,
                         *ran_at(observer, call) >> observer->visit->number & 1,
                         call->rpc == TEAR_OFF ? "a tear-off did not show as one"
                                               : "a reliable call did not run in its turn");
        play->tallies->due_calls++;
    }
    observer->settled_call = last;
}

static void settle_passed(struct observer *observer)
{
    uint32_t last = (uint32_t)min_u64(observer->last_call, observer->visit->play->judged_call);
    if (last > observer->settled_call)
        settle(observer, last, false);
}

/* A full port holds its shard's pass. */
static void wait_for_ports(struct play *play)
{
    bool full = false;
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++)
        full |= play->rig->ports[shard].full;
    for (uint32_t number = play->judged_call + 1; full && number <= play->applied_call; number++)
        if (!play->calls[number].caller)
            allow_time(play, &play->calls[number]);
}

void calls_audit(struct play *play)
{
    const struct history *history = &play->history;
    wait_for_ports(play);
    for (; play->judged_call < play->applied_call; play->judged_call++) {
        struct play_call *call = &play->calls[play->judged_call + 1];
        if (call->caller)
            continue;
        if (call->until_us >= play->rig->now.us)
            break;
        for (uint32_t i = 0; i < play->rig->player_count; i++)
            if (is_listening(play->visits[i], call) &&
                audience_must_include(history, call, play->visits[i]->client))
                call->due |= bit_at(i);
    }
    for (uint32_t i = 0; play->judged_call && i < play->rig->player_count; i++) {
        settle_passed(&play->visits[i]->real);
        settle_passed(&play->visits[i]->witness);
    }
}

void calls_check_end(struct observer *observer)
{
    settle(observer, observer->visit->play->last_call, true);
}
