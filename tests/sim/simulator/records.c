/* Holds what a packet did to a client's core values against the model, in their frame. */
#include "tests/sim/simulator/steps.h"

/* Whether the copy is what `world` entitles the seat to, of the actor when it was `state`. */
static bool shows(const struct observer *observer, uint32_t actor, const struct ref_world *world,
                  const struct ref_seat *seat, const struct ref_actor *state)
{
    const struct play *play = observer->visit->play;
    const struct copy *copy = &observer->copies[actor];
    FOR_EACH_BIT (i, low_bits(state->cls->property_count) & ~play->actors[actor].cls->bulk) {
        enum disclosure shown =
            ref_disclose(world, seat, actor, state->cls->properties[i].condition);
        uint32_t value =
            (shown == SHOWN_INITIAL ? play->history.at_spawn[actor] : state)->values[i];
        if (copy->values[i] != (shown == SHOWN_NOTHING ? 0 : value_fingerprint(play, value)))
            return false;
    }
    return copy->proxy == ref_proxy(world, seat->client, actor);
}

uint32_t records_match(const struct observer *observer, uint32_t actor, uint32_t moment)
{
    struct moment *const *moments = observer->visit->play->history.moments;
    const struct moment *then = moments[moment];
    if (actor >= then->world->end)
        return 0;
    uint32_t first = (uint32_t)max_u64(observer->copies[actor].shown, then->bearings[actor].oldest);
    for (uint32_t i = first; i <= moment; i++)
        if (shows(observer, actor, then->world, &then->seats[observer->visit->client],
                  &moments[i]->world->actors[actor]))
            return i;
    return 0;
}

bool records_is_as_new(const struct observer *observer, uint32_t actor, uint32_t moment)
{
    const struct history *history = &observer->visit->play->history;
    const struct copy *copy = &observer->copies[actor];
    uint32_t own = history_of_frame(history, copy->frame);
    if (copy->shown >= moment)
        return true;
    /* Its record may be older if nothing that it is sent has changed since. */
    const struct moment *then = history->moments[own];
    for (uint32_t i = moment; i <= max_u64(own, moment); i++)
        if (shows(observer, actor, then->world, &then->seats[observer->visit->client],
                  &history->moments[i]->world->actors[actor]))
            return true;
    return false;
}

/* State that comes with a call ---------------------------------------------------------------- */

/* Whether the copy is the actor as of the call, for the client as it was when that was judged. */
static bool is_as_called(const struct observer *observer, const struct play_call *call)
{
    const struct history *history = &observer->visit->play->history;
    const struct ref_world *world = audience_world(history, call);
    for (uint32_t i = call->moment, last = audience_last_moment(history, call); i <= last; i++) {
        const struct ref_seat *seat = &history->moments[i]->seats[observer->visit->client];
        if (audience_admits(history, call, seat) &&
            shows(observer, call->actor, world, seat, &world->actors[call->actor]))
            return true;
    }
    return false;
}

static bool is_carried(const struct observer *observer, uint32_t actor, uint32_t moment)
{
    const struct play *play = observer->visit->play;
    for (uint32_t number = play->applied_call; number; number--) {
        const struct play_call *call = &play->calls[number];
        if (call->actor == actor && call->moment == moment && !call->caller &&
            is_as_called(observer, call))
            return true;
    }
    return false;
}

/* Bands --------------------------------------------------------------------------------------- */

/* On a link that loses nothing, a change alone is not sent before its band's period is over. */
static void check_band(const struct observer *observer, uint32_t actor, uint32_t moment)
{
    struct play *play = observer->visit->play;
    const struct history *history = &play->history;
    const struct copy *copy = &observer->copies[actor];
    const struct throng_class_spec *cls = &play->actors[actor].cls->spec;
    uint64_t from_us = copy->recorded_us - deadline_notice_us(&history->model);
    if (!rate_slowest_band_us(cls) || !observer_is_witness(observer) || !copy->recorded_us ||
        observer->visit->calm_from_us > from_us || copy->spawned_us > from_us)
        return;

    uint32_t client = observer->visit->client, first = history_at(history, from_us);
    if (history_lowest(history, first, moment, client, actor) == FORBIDDEN ||
        deadline_may_reopen(history, first, client, actor) ||
        history->moments[first]->world->actors[actor].forced !=
            history_last(history)->world->actors[actor].forced)
        return;
    uint64_t band_us = rate_sure_band_us(history, first, client, actor);
    observer_require(observer, actor,
                     play->rig->now.us + model_tick_us(&history->model) >=
                         copy->recorded_us + band_us,
                     "an actor was sent more often than its band allows");
    play->tallies->banded_records += band_us != 0;
}

/* Records ------------------------------------------------------------------------------------- */

static void check_frame(const struct observer *observer, uint32_t actor, uint64_t frame)
{
    const struct play *play = observer->visit->play;
    const struct copy *copy = &observer->copies[actor];
    uint64_t newest = throng_client_stats(observer->client).frame;
    uint64_t frame_us = play->history.moments[history_of_frame(&play->history, frame)]->us;
    /* It may have waited: in the reliable stream, or unseen for its actor. */
    bool may_be_older = play->actors[actor].called_us >= frame_us ||
                        (play->draft->actors[actor].outer && copy->spawned_us == play->rig->now.us);
    observer_require(observer, actor,
                     frame >= copy->frame && (frame == newest || (may_be_older && frame < newest)),
                     "a replica is not of its packet's frame, or went back");
}

void records_check(struct observer *observer, uint32_t actor, const struct throng_replica *replica)
{
    struct play *play = observer->visit->play;
    const struct play_class *cls = play->actors[actor].cls;
    struct copy *copy = &observer->copies[actor];
    /* A record that changes no value has no callback, but it still sets the frame. */
    uint64_t frame = throng_replica_frame(replica);
    if (!copy->unchecked && frame == copy->frame)
        return;
    check_frame(observer, actor, frame);
    copy->frame = frame;
    copy->unchecked = false;

    uint32_t core = (uint32_t)low_bits(cls->spec.property_count) & ~cls->bulk;
    FOR_EACH_BIT (i, core) {
        observer_require(observer, actor,
                         fingerprint(&cls->properties[i], throng_replica_get(replica, (int)i)) ==
                             copy->values[i],
                         "a value changed without a callback");
        play->tallies->withheld_values += !copy->values[i];
    }
    observer_require(observer, actor, throng_replica_proxy(replica) == copy->proxy,
                     "a proxy changed without a callback");

    uint32_t moment = history_of_frame(&play->history, frame);
    bool entitled =
        history_standing(&play->history, moment, observer->visit->client, actor) != FORBIDDEN;
    uint32_t shown = entitled ? records_match(observer, actor, moment) : 0;
    copy->carried = !shown && is_carried(observer, actor, moment);
    shown = copy->carried ? moment : shown;
    observer_require(observer, actor, shown,
                     entitled ? "a replica is torn or too old, or has the wrong sections or proxy"
                              : "a packet carries an actor that its receiver is not entitled to");
    check_band(observer, actor, moment);
    names_gather(observer, actor, replica, core);
    copy->shown = shown;
    copy->recorded_us = play->rig->now.us;
    play->tallies->records++;
    play->tallies->carried_records += copy->carried;
    play->tallies->stale_records += shown < moment;
}

void records_check_packet(struct observer *observer)
{
    const struct play *play = observer->visit->play;
    struct throng_client_stats stats = throng_client_stats(observer->client);
    if (stats.payload_bytes == observer->payload_bytes)
        return;
    observer->payload_bytes = stats.payload_bytes;
    observer_require(observer, 0, stats.frame <= history_last(&play->history)->frame,
                     "a packet names a frame that has not been");

    size_t held = 0;
    for (uint32_t word = 0; word < ACTOR_WORDS; word++) {
        FOR_EACH_BIT (bit, observer->held[word]) {
            uint32_t actor = 64 * word + (uint32_t)bit;
            const struct throng_replica *replica =
                throng_client_find(observer->client, play->actors[actor].guid);
            observer_require(observer, actor, replica, "a replica went without a despawn");
            uint32_t whole = ref_whole(play->draft, actor);
            observer_require(observer, actor, observer->copies[whole].held,
                             "a subobject is there without its actor");
            records_check(observer, actor, replica);
            bulk_check(observer, actor, replica);
            names_check_targets(observer, actor, replica);
            held++;
        }
    }
    observer_require(observer, 0, held == throng_client_replica_count(observer->client),
                     "a replica came without a spawn");
    joining_check_packet(observer);
}
