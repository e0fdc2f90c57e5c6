/* Holds what a packet did to a client against the model, in the frame that the packet names. */
#include "tests/sim/simulator/play.h"

/* Whether the copy is what `world` entitles the client to, of the actor when it was `state`. */
static bool shows(const struct observer *observer, uint32_t actor, const struct ref_world *world,
                  const struct ref_actor *state)
{
    const struct play *play = observer->visit->play;
    for (uint32_t i = 0; i < state->cls->property_count; i++) {
        const struct throng_property_spec *spec = &state->cls->properties[i];
        enum disclosure shown =
            ref_disclose(world, observer->visit->client, actor, spec->condition);
        uint64_t value =
            (shown == SHOWN_INITIAL ? play->history.at_spawn[actor] : state)->values[i];
        if (spec->type == THRONG_TYPE_ACTOR)
            value = fingerprint(throng_reference(play->actors[value].guid));
        if (observer->copies[actor].values[i] != (shown == SHOWN_NOTHING ? 0 : value))
            return false;
    }
    return true;
}

uint32_t observer_match(const struct observer *observer, uint32_t actor, uint32_t moment)
{
    struct moment *const *moments = observer->visit->play->history.moments;
    const struct ref_world *world = moments[moment]->world;
    const struct copy *copy = &observer->copies[actor];
    if (actor >= world->end || copy->proxy != ref_proxy(world, observer->visit->client, actor))
        return 0;
    uint32_t first = (uint32_t)max_u64(copy->shown, moments[moment]->bearings[actor].oldest);
    for (uint32_t i = first; i <= moment; i++)
        if (shows(observer, actor, world, &moments[i]->world->actors[actor]))
            return i;
    return 0;
}

static void check_record(struct observer *observer, uint32_t actor,
                         const struct throng_replica *replica, uint64_t frame)
{
    struct play *play = observer->visit->play;
    struct copy *copy = &observer->copies[actor];
    uint32_t moment = history_of_frame(&play->history, frame);
    observer_require(observer, actor,
                     throng_replica_frame(replica) == frame && frame >= copy->frame,
                     "a replica is not of its packet's frame, or went back");
    copy->frame = frame;
    copy->touched = false;
    observer_require(observer, actor,
                     history_standing(&play->history, moment, observer->visit->client, actor) !=
                         FORBIDDEN,
                     "a packet carries an actor that its receiver is not entitled to");

    for (int i = 0; i < (int)play->actors[actor].cls->spec.property_count; i++) {
        observer_require(observer, actor,
                         fingerprint(throng_replica_get(replica, i)) == copy->values[i],
                         "a value changed without a callback");
        play->tallies->withheld_values += !copy->values[i];
    }
    observer_require(observer, actor, throng_replica_proxy(replica) == copy->proxy,
                     "a proxy changed without a callback");

    uint32_t shown = observer_match(observer, actor, moment);
    observer_require(observer, actor, shown,
                     "a replica is torn or too old, or has the wrong sections or proxy");
    copy->shown = shown;
    play->tallies->records++;
    play->tallies->stale_records += shown < moment;
}

static void check_references(const struct observer *observer, uint32_t actor,
                             const struct throng_replica *replica)
{
    const struct play *play = observer->visit->play;
    const struct play_class *cls = play->actors[actor].cls;
    for (int i = 0; i < (int)cls->spec.property_count; i++) {
        if (cls->properties[i].type != THRONG_TYPE_ACTOR)
            continue;
        uint64_t guid = throng_replica_get(replica, i).as.actor;
        const struct throng_replica *target = throng_client_find(observer->client, guid);
        observer_require(observer, actor, throng_replica_follow(replica, i) == target,
                         "a reference does not lead to its target");
        observer_require(observer, actor,
                         play->actors[observer->copies[actor].targets[i]].guid ==
                             (target ? guid : 0),
                         "a reference's target came or went without a callback");
    }
}

void observer_check_packet(struct observer *observer)
{
    const struct play *play = observer->visit->play;
    struct throng_client_stats stats = throng_client_stats(observer->client);
    if (stats.payload_bytes == observer->payload_bytes)
        return;
    observer->payload_bytes = stats.payload_bytes;
    observer_require(observer, 0, stats.frame <= history_last(&play->history)->frame,
                     "a packet names a frame that has not been");

    size_t held = 0;
    for (uint32_t actor = 1; actor < play->draft->end; actor++) {
        const struct copy *copy = &observer->copies[actor];
        if (!copy->held)
            continue;
        const struct throng_replica *replica =
            throng_client_find(observer->client, play->actors[actor].guid);
        observer_require(observer, actor, replica, "a replica went without a despawn");
        /* A record that changes no value has no callback, but it still sets the frame. */
        if (copy->touched || throng_replica_frame(replica) != copy->frame)
            check_record(observer, actor, replica, stats.frame);
        check_references(observer, actor, replica);
        held++;
    }
    observer_require(observer, 0, held == throng_client_replica_count(observer->client),
                     "a replica came without a spawn");
}
