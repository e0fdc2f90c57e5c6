/*
 * Watches one client. Its callbacks alone must be enough to keep a true copy of its replicas, and
 * each record that it applies must be what the model allows in the frame that the packet names.
 */
#include "tests/sim/simulator/steps.h"

uint32_t observer_actor(const struct observer *observer, const struct throng_replica *replica)
{
    if (!replica)
        return 0;
    uint32_t actor = map_get(&observer->visit->play->actor_by_guid, throng_replica_guid(replica));
    observer_require(observer, 0, actor != MAP_NONE, "a replica is of no committed actor");
    return actor;
}

struct copy *observer_copy(struct observer *observer, uint32_t actor)
{
    observer_require(observer, actor, observer->copies[actor].held, "a callback without a spawn");
    return &observer->copies[actor];
}

uint32_t observer_moment(const struct observer *observer)
{
    return history_of_frame(&observer->visit->play->history,
                            throng_client_stats(observer->client).frame);
}

static const struct play_class *class_of(const struct observer *observer, uint32_t actor)
{
    return observer->visit->play->actors[actor].cls;
}

bool observer_has(const struct observer *observer, uint32_t actor)
{
    const struct visit *visit = observer->visit;
    const struct history *history = &visit->play->history;
    const struct copy *sent = &visit->witness.copies[actor];
    if (!class_of(observer, actor)->spec.temporary)
        return observer->copies[actor].held;
    /* It is sent once: an open that was lost is repeated only while it stays relevant. */
    return observer->copies[actor].destroyed ||
           (sent->destroyed && history_lowest(history, history_of_frame(history, sent->frame),
                                              history->count - 1, visit->client, actor) < NEAR);
}

/* Spawns and updates -------------------------------------------------------------------------- */

static void check_class(const struct observer *observer, uint32_t actor,
                        const struct throng_class *given)
{
    struct play *play = observer->visit->play;
    const struct play_class *cls = class_of(observer, actor);
    const struct throng_class_spec *spec = throng_class_describe(given);
    observer_require(observer, actor,
                     strcmp(spec->path, cls->path) == 0 &&
                         spec->property_count == cls->spec.property_count &&
                         spec->rpc_count == cls->spec.rpc_count,
                     "a spawn of the wrong class");
    for (const struct play_class *other = play->classes; other < play->classes + PLAY_CLASSES;
         other++) {
        const struct play_class *ancestor = cls;
        while (ancestor && ancestor != other)
            ancestor = ancestor->parent;
        observer_require(observer, actor, throng_class_is(given, other->path) == (ancestor != NULL),
                         "a class has the wrong ancestors");
    }
    play->tallies->inherited_spawns += cls->parent != NULL;
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    struct observer *observer = user;
    struct play *play = observer->visit->play;
    uint32_t actor = observer_actor(observer, replica), outer = play->draft->actors[actor].outer;
    struct copy *copy = &observer->copies[actor];
    const struct play_class *cls = class_of(observer, actor);
    observer_require(observer, actor, !copy->held, "two spawns without a despawn");
    observer_require(observer, actor, !copy->destroyed, "a spawn after a destroy or a tear-off");
    /* One that ends with calls waiting is shown for them, and records.c sees that it goes. */
    bool orphan = outer && !observer->copies[outer].held;
    observer_require(observer, actor,
                     observer_actor(observer, throng_replica_outer(replica)) ==
                             (orphan ? 0 : outer) &&
                         (!orphan || play->actors[actor].called_us),
                     "a subobject came without its actor");
    check_class(observer, actor, throng_replica_class(replica));
    levels_check_spawn(observer, actor, replica);
    joining_check_spawn(observer, actor);
    play->tallies->subobjects += outer != 0;

    *copy = (struct copy){.held = true,
                          .bulk_unchecked = true,
                          .unchecked = true,
                          .proxy = throng_replica_proxy(replica),
                          .frame = copy->frame,
                          .spawned_us = play->rig->now.us,
                          .shown = copy->shown,
                          .last_call = copy->last_call};
    copy->entitled = history_of_frame(&play->history, throng_replica_frame(replica));
    observer->held[actor / 64] |= bit_at(actor % 64);
    for (int i = 0; i < (int)cls->spec.property_count; i++)
        if (!(cls->bulk >> i & 1))
            copy->values[i] = fingerprint(&cls->properties[i], throng_replica_get(replica, i));
    records_check(observer, actor, replica);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    struct observer *observer = user;
    uint32_t actor = observer_actor(observer, replica);
    struct copy *copy = observer_copy(observer, actor);
    const struct play_class *cls = class_of(observer, actor);
    size_t next = 0;

    for (int i = 0; i < (int)cls->spec.property_count; i++) {
        const struct throng_property_spec *spec = &cls->properties[i];
        bool listed = next < count && properties[next] == i, bulk = cls->bulk >> i & 1;
        observer_require(observer, actor,
                         (bulk && !listed) || fingerprint(spec, throng_replica_get_old(
                                                                    replica, i)) == copy->values[i],
                         "an old value is not the one before the packet");
        if (!listed)
            continue;
        next++;
        uint64_t value = fingerprint(spec, throng_replica_get(replica, i));
        observer_require(observer, actor,
                         spec->type != THRONG_TYPE_COLLECTION &&
                             (value != copy->values[i] || type_has_synonyms(spec)),
                         "an update names a property that did not change");
        copy->values[i] = value;
        copy->unchecked |= !bulk;
        if (bulk)
            bulk_note(observer, actor, i, 0, value);
    }
    observer_require(observer, actor, count && next == count, "an update's list is malformed");
    observer->visit->play->tallies->old_values += count;
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    struct observer *observer = user;
    uint32_t actor = observer_actor(observer, replica);
    struct copy *copy = observer_copy(observer, actor);
    observer_require(observer, actor, proxy != copy->proxy, "a proxy changed to what it was");
    copy->proxy = proxy;
    copy->unchecked = true;
    observer->visit->play->tallies->proxy_changes++;
}

/* Endings ------------------------------------------------------------------------------------- */

/* Whether it lived, and was not surely relevant, in some moment since its last record. */
static bool was_irrelevant(const struct observer *observer, uint32_t actor)
{
    const struct history *history = &observer->visit->play->history;
    uint32_t first = history_of_frame(history, observer->copies[actor].frame);
    for (uint32_t i = first, last = observer_moment(observer); i <= last; i++) {
        const struct ref_world *world = history->moments[i]->world;
        if (actor < world->end && world->actors[actor].alive &&
            history_standing(history, i, observer->visit->client, actor) < NEAR)
            return true;
    }
    return false;
}

static bool is_true(const struct observer *observer, uint32_t actor,
                    enum throng_despawn_reason reason)
{
    const struct play *play = observer->visit->play;
    const struct ref_world *world = play->history.moments[observer_moment(observer)]->world;
    const struct ref_actor *it = &world->actors[actor];
    if (it->cls->temporary)
        return reason == THRONG_DESPAWN_TORN_OFF;
    if (reason == THRONG_DESPAWN_DESTROYED)
        return !it->alive;
    if (reason == THRONG_DESPAWN_TORN_OFF)
        return world->actors[ref_whole(world, actor)].torn_off || it->torn_off;
    if (it->outer)
        return was_irrelevant(observer, actor) || was_irrelevant(observer, it->outer);
    return (reason == THRONG_DESPAWN_STALE) == (it->level != 0) && was_irrelevant(observer, actor);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    struct observer *observer = user;
    struct play *play = observer->visit->play;
    uint32_t actor = observer_actor(observer, replica);
    struct copy *copy = observer_copy(observer, actor);
    records_check(observer, actor, replica);
    observer_require(observer, actor, is_true(observer, actor, reason),
                     "a despawn's reason is not true");
    for (uint32_t part = actor; part < play->draft->end; part++)
        observer_require(observer, part,
                         play->draft->actors[part].outer != actor || !observer->copies[part].held,
                         "a subobject outlived its actor");

    copy->destroyed = reason == THRONG_DESPAWN_DESTROYED || reason == THRONG_DESPAWN_TORN_OFF;
    if (copy->destroyed)
        calls_check_ending(observer, actor, reason);
    copy->held = false;
    observer->held[actor / 64] &= ~bit_at(actor % 64);
    bulk_forget(observer, actor);
    play->tallies->despawns++;
    play->tallies->stale_despawns += reason == THRONG_DESPAWN_STALE;
    play->tallies->temporaries += class_of(observer, actor)->spec.temporary;
}

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    const struct observer *observer = user;
    const struct visit *visit = observer->visit;
    const struct play_client *who = &visit->play->clients[visit->client];
    /* Before the link is up, netcode's own goodbye reads as a kick if the reason was lost. */
    bool early = !throng_client_world_id(observer->client);
    bool true_reason =
        reason == THRONG_DISCONNECT_LEFT || (reason == THRONG_DISCONNECT_KICKED && who->kicks) ||
        (reason == THRONG_DISCONNECT_REFUSED && who->refusals &&
         strcmp(throng_client_refusal(observer->client), PLAY_REFUSAL) == 0) ||
        (reason == THRONG_DISCONNECT_REPLACED && who->visits > 1) ||
        (reason == THRONG_DISCONNECT_TIMED_OUT && visit->troubled) ||
        (early && visit->troubled &&
         (reason == THRONG_DISCONNECT_NO_ANSWER || reason == THRONG_DISCONNECT_KICKED));
    observer_require(observer, 0, true_reason, throng_disconnect_reason_name(reason));
}

void observer_start(struct observer *observer, struct visit *visit, const char *name,
                    const uint8_t *token, struct throng_client_options options)
{
    options.callbacks = (struct throng_client_callbacks){.spawned = on_spawned,
                                                         .updated = on_updated,
                                                         .despawned = on_despawned,
                                                         .disconnected = on_disconnected,
                                                         .proxy_changed = on_proxy_changed};
    names_listen(&options.callbacks);
    bulk_listen(&options.callbacks);
    calls_listen(&options.callbacks);
    levels_listen(&options.callbacks);
    joining_listen(&options.callbacks);
    options.user = observer;
    observer->visit = visit;
    observer->name = name;
    observer->client = throng_client_create(token, THRONG_TOKEN_BYTES, &options, NULL);
    assert(observer->client);
}
