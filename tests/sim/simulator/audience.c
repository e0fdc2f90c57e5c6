/*
 * The reference model's rules for calls to clients, and for tear-offs. A shard judges each at its
 * next pass, which may be in any moment of a short window. Whoever has lost the actor by then gets
 * it as it was at the call.
 */
#include "tests/sim/simulator/steps.h"

uint32_t audience_last_moment(const struct history *history, const struct play_call *call)
{
    return history_at(history, call->until_us);
}

const struct ref_world *audience_world(const struct history *history, const struct play_call *call)
{
    const struct moment *then = history->moments[call->moment];
    return then->spared ? then->spared : then->world;
}

bool audience_admits(const struct history *history, const struct play_call *call,
                     const struct ref_seat *seat)
{
    const struct ref_world *world = audience_world(history, call);
    uint32_t actor = call->actor;
    bool gone = !history->moments[audience_last_moment(history, call)]->world->actors[actor].alive;
    if (ref_bars(world, seat, actor) || (!call->reliable && !gone))
        return false;
    return call->to == THRONG_RPC_OWNER ? ref_owner(world, actor) == seat->client
                                        : ref_rule(world, seat, actor) != RULED_OUT;
}

/* For an actor that is gone by `moment`: as it was at the call, to the client as it is then. */
static bool gets_last_words(const struct history *history, const struct play_call *call,
                            uint32_t moment, uint32_t client)
{
    const struct ref_world *world = audience_world(history, call);
    const struct moment *now = history->moments[moment];
    struct ref_client said = *now->seats[client].said;
    struct ref_seat seat = now->seats[client];
    seat.said = &said;
    for (struct ref_view *view = said.views; view < said.views + THRONG_MAX_VIEWERS; view++)
        view->target = now->world->actors[view->target].alive ? view->target : 0;

    enum ruling ruling = ref_rule(world, &seat, call->actor);
    uint32_t anchor = ref_anchor(world, call->actor);
    return ruling == RULED_IN ||
           (ruling == RULED_BY_DISTANCE &&
            history_range(history, moment, client,
                          &history->moments[call->moment]->bearings[anchor].location,
                          history_cull_distance(history, &world->actors[anchor])) == NEAR);
}

static bool is_sure_at(const struct history *history, const struct play_call *call, uint32_t moment,
                       uint32_t client)
{
    const struct moment *now = history->moments[moment];
    if (call->to == THRONG_RPC_OWNER)
        return audience_admits(history, call, &now->seats[client]);
    return now->world->actors[call->actor].alive
               ? history_standing(history, moment, client, call->actor) >= NEAR
               : gets_last_words(history, call, moment, client);
}

bool audience_must_include(const struct history *history, const struct play_call *call,
                           uint32_t client)
{
    for (uint32_t i = call->moment, last = audience_last_moment(history, call); i <= last; i++)
        if (!is_sure_at(history, call, i, client))
            return false;
    return call->reliable;
}
