/*
 * Watches one client. Its callbacks alone must be enough to keep a true copy of its replicas, and
 * each record that it applies must be what the model allows in the frame that the packet names.
 */
#include "tests/sim/simulator/play.h"

static uint32_t actor_of(const struct observer *observer, const struct throng_replica *replica)
{
    if (!replica)
        return 0;
    uint32_t actor = map_get(&observer->visit->play->actor_by_guid, throng_replica_guid(replica));
    observer_require(observer, 0, actor != MAP_NONE, "a replica is of no committed actor");
    return actor;
}

static const struct throng_class_spec *class_of(const struct observer *observer, uint32_t actor)
{
    return &observer->visit->play->actors[actor].cls->spec;
}

/* Callbacks ----------------------------------------------------------------------------------- */

static struct copy *held_copy(struct observer *observer, uint32_t actor)
{
    observer_require(observer, actor, observer->copies[actor].held, "a callback without a spawn");
    return &observer->copies[actor];
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    struct observer *observer = user;
    uint32_t actor = actor_of(observer, replica);
    struct copy *copy = &observer->copies[actor];
    const char *path = throng_class_describe(throng_replica_class(replica))->path;
    observer_require(observer, actor, !copy->held, "two spawns without a despawn");
    observer_require(observer, actor, !copy->destroyed, "a spawn after a destroy");
    observer_require(observer, actor, strcmp(path, class_of(observer, actor)->path) == 0,
                     "a spawn of the wrong class");

    *copy = (struct copy){.held = true,
                          .touched = true,
                          .proxy = throng_replica_proxy(replica),
                          .frame = copy->frame,
                          .shown = copy->shown};
    for (int i = 0; i < (int)class_of(observer, actor)->property_count; i++)
        copy->values[i] = fingerprint(throng_replica_get(replica, i));
}

/* Two stored forms can read the same: a direction's, and a double's last steps below 2^53. */
static bool has_synonyms(const struct throng_property_spec *spec)
{
    return spec->type == THRONG_TYPE_NORMAL || spec->type == THRONG_TYPE_QUAT ||
           (spec->type == THRONG_TYPE_DOUBLE && spec->precision != 0 && spec->max == 0);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    struct observer *observer = user;
    uint32_t actor = actor_of(observer, replica);
    struct copy *copy = held_copy(observer, actor);
    const struct throng_class_spec *cls = class_of(observer, actor);
    size_t next = 0;

    for (int i = 0; i < (int)cls->property_count; i++) {
        observer_require(observer, actor,
                         fingerprint(throng_replica_get_old(replica, i)) == copy->values[i],
                         "an old value is not the one before the packet");
        if (next == count || properties[next] != i)
            continue;
        next++;
        uint64_t value = fingerprint(throng_replica_get(replica, i));
        observer_require(observer, actor,
                         value != copy->values[i] || has_synonyms(&cls->properties[i]),
                         "an update names a property that did not change");
        copy->values[i] = value;
    }
    observer_require(observer, actor, count && next == count, "an update's list is malformed");
    observer->visit->play->tallies->old_values += count;
    copy->touched = true;
}

/* Whether it lived, and was not surely relevant, in some moment from `first` to `last`. */
static bool was_irrelevant(const struct history *history, uint32_t client, uint32_t actor,
                           uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i <= last; i++) {
        const struct ref_world *world = history->moments[i]->world;
        if (actor < world->end && world->actors[actor].alive &&
            history_standing(history, i, client, actor) < NEAR)
            return true;
    }
    return false;
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    struct observer *observer = user;
    const struct history *history = &observer->visit->play->history;
    uint32_t actor = actor_of(observer, replica);
    struct copy *copy = held_copy(observer, actor);
    uint32_t now = history_of_frame(history, throng_client_stats(observer->client).frame);

    copy->held = false;
    copy->destroyed = reason == THRONG_DESPAWN_DESTROYED;
    bool true_reason = copy->destroyed
                           ? !history->moments[now]->world->actors[actor].alive
                           : was_irrelevant(history, observer->visit->client, actor,
                                            history_of_frame(history, copy->frame), now);
    observer_require(observer, actor, true_reason, "a despawn's reason is not true");
    observer->visit->play->tallies->despawns++;
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    struct observer *observer = user;
    uint32_t actor = actor_of(observer, replica);
    struct copy *copy = held_copy(observer, actor);
    observer_require(observer, actor, proxy != copy->proxy, "a proxy changed to what it was");
    copy->proxy = proxy;
    copy->touched = true;
    observer->visit->play->tallies->proxy_changes++;
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    struct observer *observer = user;
    held_copy(observer, actor_of(observer, replica))->targets[property] =
        (uint16_t)actor_of(observer, target);
    observer->visit->play->tallies->resolutions++;
}

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    const struct observer *observer = user;
    const struct visit *visit = observer->visit;
    const struct play_client *who = &visit->play->clients[visit->client];
    /* Before the link is up, every ending reads as a kick or a denial. */
    bool early = !throng_client_world_id(observer->client);
    bool true_reason = reason == THRONG_DISCONNECT_LEFT ||
                       (reason == THRONG_DISCONNECT_KICKED && who->kicks) ||
                       (reason == THRONG_DISCONNECT_REPLACED && who->visits > 1) ||
                       (reason == THRONG_DISCONNECT_TIMED_OUT && visit->troubled) ||
                       (early && reason != THRONG_DISCONNECT_PROTOCOL_ERROR &&
                        (visit->troubled || who->kicks || who->visits > 1));
    observer_require(observer, 0, true_reason, throng_disconnect_reason_name(reason));
}

void observer_start(struct observer *observer, struct visit *visit, const char *name,
                    const uint8_t *token, struct throng_client_options options)
{
    options.callbacks = (struct throng_client_callbacks){.spawned = on_spawned,
                                                         .updated = on_updated,
                                                         .despawned = on_despawned,
                                                         .disconnected = on_disconnected,
                                                         .proxy_changed = on_proxy_changed,
                                                         .resolved = on_resolved};
    options.user = observer;
    observer->visit = visit;
    observer->name = name;
    observer->client = throng_client_create(token, THRONG_TOKEN_BYTES, &options, NULL);
    assert(observer->client);
}
