/* What a replica's values name: actors, which must resolve, and assets, which must have paths. */
#include "tests/sim/simulator/play.h"

struct visitor {
    const struct observer *observer;
    uint64_t *named;
    bool lacks_path;
};

static void each_in_property(const struct throng_replica *replica, int property,
                             enum throng_kind kind, void (*visit)(void *context, uint64_t guid),
                             struct visitor *visitor)
{
    struct throng_item item;
    value_each(throng_replica_get(replica, property), kind, visit, visitor);
    for (uint32_t cursor = 0; throng_replica_next_item(replica, property, &cursor, &item);) {
        value_each(item.key, kind, visit, visitor);
        value_each(item.value, kind, visit, visitor);
    }
}

/* Assets -------------------------------------------------------------------------------------- */

static void on_asset_named(void *user, uint64_t asset, const char *path)
{
    struct observer *observer = user;
    uint32_t number = 1;
    while (number < PLAY_ASSETS && strcmp(path, asset_paths[number]) != 0)
        number++;
    observer_require(observer, 0, number < PLAY_ASSETS && asset == throng_asset_guid(path),
                     "an asset's path is not its own");
    observer_require(observer, 0, !(observer->assets >> number & 1), "an asset was named twice");
    observer->assets |= 1U << number;
    observer->visit->play->tallies->assets++;
}

static void visit_asset(void *context, uint64_t asset)
{
    struct visitor *visitor = context;
    visitor->lacks_path |= !throng_client_asset_path(visitor->observer->client, asset);
}

static bool have_paths(const struct observer *observer, uint32_t actor,
                       const struct throng_replica *replica, uint32_t properties)
{
    struct visitor visitor = {.observer = observer};
    FOR_EACH_BIT (i, properties & observer->visit->play->actors[actor].cls->with_assets)
        each_in_property(replica, (int)i, THRONG_KIND_ASSET, visit_asset, &visitor);
    return !visitor.lacks_path;
}

bool names_have_paths(const struct observer *observer, uint32_t actor)
{
    uint64_t guid = observer->visit->play->actors[actor].guid;
    return have_paths(observer, actor, throng_client_find(observer->client, guid), UINT32_MAX);
}

/* References ---------------------------------------------------------------------------------- */

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    struct observer *observer = user;
    observer_copy(observer, observer_actor(observer, replica))->targets[property] =
        (uint16_t)observer_actor(observer, target);
    observer->visit->play->tallies->resolutions++;
}

static void on_resolved_within(void *user, struct throng_replica *replica, int property,
                               uint64_t guid, struct throng_replica *target)
{
    struct observer *observer = user;
    uint32_t actor = observer_actor(observer, replica);
    uint32_t named = play_actor_named(observer->visit->play, guid);
    observer_require(observer, actor, named && target == throng_client_find(observer->client, guid),
                     "a reference within a value does not lead to its target");
    uint64_t *word = &observer_copy(observer, actor)->resolved[property][named / 64];
    *word = target ? *word | bit_at(named % 64) : *word & ~bit_at(named % 64);
    observer->visit->play->tallies->resolutions_within++;
}

static void visit_reference(void *context, uint64_t guid)
{
    struct visitor *visitor = context;
    uint32_t named = play_actor_named(visitor->observer->visit->play, guid);
    visitor->named[named / 64] |= bit_at(named % 64);
}

void names_gather(struct observer *observer, uint32_t actor, const struct throng_replica *replica,
                  uint32_t properties)
{
    FOR_EACH_BIT (i, properties & observer->visit->play->actors[actor].cls->with_references) {
        struct visitor visitor = {observer, .named = observer->copies[actor].named[i]};
        memset(visitor.named, 0, sizeof observer->held);
        each_in_property(replica, (int)i, THRONG_KIND_ACTOR, visit_reference, &visitor);
    }
    observer_require(observer, actor,
                     observer->visit->troubled || have_paths(observer, actor, replica, properties),
                     "a value came ahead of its asset's path, though nothing was lost");
}

void names_check_targets(struct observer *observer, uint32_t actor,
                         const struct throng_replica *replica)
{
    const struct play *play = observer->visit->play;
    const struct play_class *cls = play->actors[actor].cls;
    struct copy *copy = &observer->copies[actor];
    FOR_EACH_BIT (i, cls->references) {
        uint64_t guid = throng_replica_get(replica, (int)i).as.actor;
        const struct throng_replica *target = throng_client_find(observer->client, guid);
        observer_require(observer, actor, throng_replica_follow(replica, (int)i) == target,
                         "a reference does not lead to its target");
        observer_require(observer, actor,
                         play->actors[copy->targets[i]].guid == (target ? guid : 0),
                         "a reference's target came or went without a callback");
    }
    FOR_EACH_BIT (i, cls->with_references) {
        for (int word = 0; word < ACTOR_WORDS; word++) {
            copy->resolved[i][word] &= copy->named[i][word];
            observer_require(observer, actor,
                             copy->resolved[i][word] ==
                                 (copy->named[i][word] & observer->held[word]),
                             "a target within a value came or went without a callback");
        }
    }
}

void names_listen(struct throng_client_callbacks *callbacks)
{
    callbacks->resolved = on_resolved;
    callbacks->resolved_within = on_resolved_within;
    callbacks->asset_named = on_asset_named;
}
