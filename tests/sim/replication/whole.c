/* WHOLE commits, as clients see them. */
#include <inttypes.h>
#include <stdio.h>

#include "control/world/mirror.h"
#include "control/world/tap/tap.h"
#include "dataplane/actor.h"
#include "protocol/schema/items.h"
#include "protocol/schema/level.h"
#include "protocol/schema/value.h"
#include "tests/sim/rig/rig.h"
#include "tests/unit/feed/scribe.h"

/* The parts that an actor can play. Each has a NetGUID of its own, in the world that is adopted. */
enum {
    FIRST_SUBOBJECT = 6, /* of the part that many before it */
    LEVEL = 8,
    PLACEMENTS = 3,
    PARTS = LEVEL + 1 + PLACEMENTS,
    PLAYERS = 2,
    OLD_WORLD = 0x77,
};

static const struct throng_placement placements[PLACEMENTS] = {
    {"a", .class_path = "/Chest"}, {"b", .class_path = "/Chest"}, {"c", .class_path = "/Chest"}};
static const struct throng_level_spec town = {"Town", placements, PLACEMENTS};

struct theatre {
    struct rig *rig;
    struct scribe scribe;
    struct throng_level *level;
    uint64_t generation;
    uint32_t cast; /* a set of parts */
};

static uint64_t guid_of(unsigned part)
{
    return part < LEVEL ? 2 * (part + 1UL) : 2UL * (MAX_CLASSES + part) + 1;
}

static uint16_t class_of(unsigned part)
{
    return part < LEVEL && part % 3 == 2 ? PEBBLE : CHEST;
}

/* The indices move too. */
static uint64_t handle_of(const struct theatre *theatre, unsigned part)
{
    return handle_make((part + theatre->generation) % PARTS, theatre->generation);
}

static uint64_t pick(struct random *random, uint64_t limit)
{
    return random_u64(random) % limit;
}

static uint64_t pick_client(struct random *random)
{
    return pick(random, PLAYERS + 2) ?: THRONG_NO_CLIENT;
}

static struct theatre *theatre_open(uint32_t most_actors)
{
    struct rig_options options = rig_defaults();
    options.capacity.actors = most_actors;
    options.capacity.connections = PLAYERS;
    struct theatre *theatre = calloc(1, sizeof *theatre);
    struct rig *rig = theatre->rig = rig_create(options);
    /* The rig's own simulation takes no part. */
    session_destroy(rig->session);
    rig->session = session_create(rig->world, NULL, NULL);
    theatre->level = level_create(NULL, &town, NULL);
    theatre->scribe = (struct scribe){rig->world, "theatre", .instance = 1};
    cr_assert(scribe_dial(&theatre->scribe, INTENT_FRESH));
    for (uint64_t client_id = 1; client_id <= PLAYERS; client_id++)
        cr_assert_eq(throng_client_load_level(rig_join(rig, client_id)->client, &town, NULL),
                     THRONG_OK);
    return theatre;
}

static void theatre_close(struct theatre *theatre)
{
    level_destroy(theatre->level);
    scribe_free(&theatre->scribe);
    rig_destroy(theatre->rig);
    free(theatre);
}

/* Stating a world ----------------------------------------------------------------------------- */

static void put_spawn(struct theatre *theatre, unsigned part, struct random *random)
{
    struct scribe *scribe = &theatre->scribe;
    uint64_t handle = handle_of(theatre, part), level = handle_of(theatre, LEVEL);
    bool lacks_outer = part >= FIRST_SUBOBJECT && part != LEVEL &&
                       !(theatre->cast >> (part > LEVEL ? LEVEL : part - FIRST_SUBOBJECT) & 1);
    if (lacks_outer || !pick(random, 4)) {
        if (part > LEVEL)
            PUT(scribe, RAZE, "84", level, part - LEVEL - 1);
        return;
    }
    theatre->cast |= 1U << part;
    PUT(scribe, CLAIM, "8", guid_of(part));
    if (part < FIRST_SUBOBJECT)
        PUT(scribe, SPAWN, "828", handle, class_of(part), pick_client(random));
    else if (part < LEVEL)
        PUT(scribe, SUBOBJECT, "828", handle, CHEST, handle_of(theatre, part - FIRST_SUBOBJECT));
    else if (part == LEVEL)
        PUT(scribe, LEVEL, "888", handle, theatre->level->key, theatre->level->hash);
    else
        PUT(scribe, PLACE, "8284", handle, CHEST, level, part - LEVEL - 1);
    if (part < LEVEL && class_of(part) == CHEST)
        PUT(scribe, WRITE, "82211", handle, CHEST, 1, STAMP, part + 1);
    PUT(scribe, FIX_INITIAL, "8", handle);
}

static void put_values(struct theatre *theatre, unsigned part, struct random *random)
{
    struct scribe *scribe = &theatre->scribe;
    uint64_t handle = handle_of(theatre, part);
    if (pick(random, 2))
        PUT(scribe, WRITE, "82211", handle, class_of(part), 1, WEIGHT, 1 + pick(random, 2));
    if (class_of(part) != CHEST)
        return;
    if (pick(random, 2))
        PUT(scribe, WRITE, "82218", handle, CHEST, 1, NEXT,
            handle_of(theatre, pick(random, LEVEL)));
    for (uint64_t left = pick(random, 5); left; left--) {
        uint64_t key = pick(random, 4);
        PUT(scribe, ITEM, "8211411", handle, CHEST, BAG, ITEM_SET, 2, key, 1 + pick(random, 2));
    }
    if (pick(random, 2)) {
        uint8_t note[8] = {0};
        struct throng_value value = throng_bytes("abc", 1 + pick(random, 2));
        const struct property *shape = &world_find_class(scribe->world, "/Chest")->properties[NOTE];
        cr_assert(value_store(shape, &value, note, NULL));
        size_t size = property_size(shape, note);
        PUT(scribe, ITEM, "82114", handle, CHEST, NOTE, ITEM_SET, size);
        cr_assert(buffer_append(&scribe->commit, note, size));
    }
}

static void put_rules(struct theatre *theatre, unsigned part, struct random *random)
{
    static const enum throng_trait traits[] = {THRONG_TRAIT_GROUPS, THRONG_TRAIT_AUTONOMOUS,
                                               THRONG_TRAIT_CUSTOM, THRONG_TRAIT_HIDDEN};
    struct scribe *scribe = &theatre->scribe;
    uint64_t handle = handle_of(theatre, part);
    if (pick(random, 2))
        PUT(scribe, SET_TRAIT, "818", handle, traits[pick(random, COUNT_OF(traits))], 1);
    if (part >= FIRST_SUBOBJECT && part < LEVEL)
        return;
    if (part && !pick(random, 3)) {
        enum throng_trait link = pick(random, 2) ? THRONG_TRAIT_PARENT : THRONG_TRAIT_OWNER_ACTOR;
        PUT(scribe, SET_TRAIT, "818", handle, link,
            handle_of(theatre, pick(random, min_u64(part, FIRST_SUBOBJECT))));
    }
    if (!pick(random, 4))
        PUT(scribe, HIDE, "881", handle, 1 + pick(random, PLAYERS), true);
    if (!pick(random, 4))
        PUT(scribe, SET_OWNER, "88", handle, pick_client(random));
}

static void put_client(struct theatre *theatre, uint64_t client_id, struct random *random)
{
    struct scribe *scribe = &theatre->scribe;
    if (pick(random, 4))
        PUT(scribe, VIEW_POINT, "818888", client_id, pick(random, 2), 0, 0, 0, 0);
    if (pick(random, 2))
        PUT(scribe, VIEW_ACTOR, "818", client_id, 2, handle_of(theatre, pick(random, LEVEL)));
    if (pick(random, 2))
        PUT(scribe, SET_CLIENT_TRAIT, "818", client_id, THRONG_CLIENT_TRAIT_GROUPS, 1);
}

/* States the world of this seed under new handles, and lets the clients catch up. */
static void perform(struct theatre *theatre, uint64_t seed)
{
    struct random random = random_from_number(seed);
    theatre->generation++;
    theatre->cast = 0;
    PUT(&theatre->scribe, WHOLE, "88", OLD_WORLD, guid_of(PARTS));
    for (unsigned part = 0; part < PARTS; part++)
        put_spawn(theatre, part, &random);
    FOR_EACH_BIT (part, theatre->cast & ~(1U << LEVEL)) {
        put_values(theatre, (unsigned)part, &random);
        put_rules(theatre, (unsigned)part, &random);
    }
    for (uint64_t client_id = 1; client_id <= PLAYERS + 1; client_id++)
        put_client(theatre, client_id, &random);
    theatre->scribe.now_us = theatre->rig->now.us;
    cr_assert(scribe_commit(&theatre->scribe), "%s",
              session_failure(theatre->scribe.session)->message);
    rig_run_ms(theatre->rig, 500);
}

/* Comparing ----------------------------------------------------------------------------------- */

static void describe_replica(FILE *out, const struct throng_replica *replica, unsigned part)
{
    fprintf(out, " %u=%" PRIu64, part, throng_replica_get(replica, WEIGHT).as.natural);
    if (class_of(part) != CHEST)
        return;
    uint64_t bag = 0;
    for (uint64_t key = 0; key < 4; key++) {
        struct throng_item item;
        bool found = throng_replica_find_item(replica, BAG, throng_uint(key), &item);
        bag = bag * 10 + (found ? item.value.as.natural : 0);
    }
    fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%zu",
            throng_replica_get(replica, STAMP).as.natural,
            throng_replica_get(replica, NEXT).as.natural, bag,
            throng_replica_get(replica, NOTE).as.span.size);
}

static void describe(const struct theatre *theatre, char *text, size_t room)
{
    uint64_t guids[PARTS];
    for (unsigned part = 0; part < PARTS; part++)
        guids[part] = guid_of(part);
    char *world = describe_world(theatre->rig->world, guids, PARTS, PLAYERS + 1);
    FILE *out = fmemopen(text, room, "w");
    fputs(world, out);
    free(world);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        const struct throng_client *client = theatre->rig->players[i].client;
        cr_assert_eq(throng_client_world_id(client), OLD_WORLD);
        for (unsigned part = 0; part < PARTS; part++)
            if (part != LEVEL && throng_client_find(client, guids[part]))
                describe_replica(out, throng_client_find(client, guids[part]), part);
        fputc('\n', out);
    }
    fclose(out);
}

static void assert_none_destroyed(const struct theatre *theatre)
{
    for (const struct player *player = theatre->rig->players;
         player < theatre->rig->players + PLAYERS; player++)
        for (const struct event *event = player->events;
             event < player->events + player->event_count; event++)
            cr_assert(event->what != DESPAWNED || event->reason != THRONG_DESPAWN_DESTROYED ||
                      world_actor_index(theatre->rig->world, event->guid) == NO_ACTOR);
}

Test(whole, it_gives_the_same_over_any_world_and_sends_nothing_that_is_equal)
{
    for (uint64_t seed = 1; seed <= 24; seed++) {
        struct theatre *used = theatre_open(PARTS), *empty = theatre_open(PARTS);
        perform(used, seed + 1000);
        perform(used, seed);
        perform(empty, seed);
        char got[4096], wanted[4096];
        describe(used, got, sizeof got);
        describe(empty, wanted, sizeof wanted);
        cr_assert(strcmp(got, wanted) == 0, "seed %" PRIu64 ":\n%s\nand not\n%s", seed, got,
                  wanted);
        assert_none_destroyed(used);

        uint64_t bytes = rig_counter(used->rig, COUNTER_PAYLOAD_BYTES);
        perform(used, seed);
        cr_assert_eq(rig_counter(used->rig, COUNTER_PAYLOAD_BYTES), bytes, "seed %" PRIu64, seed);
        theatre_close(used);
        theatre_close(empty);
    }
}

static void reflect(void *context, const struct passage *passage)
{
    struct world *mirror = context;
    struct told_frame frame;
    static uint8_t bytes[4096];
    cr_assert_leq(passage_size(passage), sizeof bytes);
    struct reader in = {bytes, .end = put_passage(bytes, passage)};
    cr_assert_eq(mirror_read_passage(mirror, in, &frame, NULL), MIRROR_APPLIED);
    cr_assert_eq(mirror_take_frame(mirror, &frame, 0, NULL), MIRROR_APPLIED);
}

static uint64_t razed_in(const struct world *world)
{
    struct actor_info info;
    cr_assert(world_find_actor(world, guid_of(LEVEL), &info));
    const struct stored_item *item = items_at(info.bulk, 0);
    return item ? load_uint(item->bytes + sizeof(uint16_t), sizeof(uint64_t)) : 0;
}

Test(whole, the_tap_tells_of_a_placement_that_is_no_longer_destroyed)
{
    struct theatre *theatre = theatre_open(PARTS);
    struct rig *other = rig_create(rig_defaults());
    struct world *world = theatre->rig->world, *mirror = other->world;
    struct follower follower = {reflect, .context = mirror};
    mirror_open(mirror);
    mirror_adopt(mirror, OLD_WORLD, 0);
    cr_assert(world_follow(world, &follower, NULL));
    /* The second leaves out an actor, which ends, and yet has no placement destroyed. */
    static const struct {
        unsigned placed, razed;
    } acts[] = {{2, 4}, {1, 0}, {0, 3}, {0, 2}};
    struct scribe *scribe = &theatre->scribe;
    uint64_t level = handle_of(theatre, LEVEL);
    for (size_t act = 0; act < COUNT_OF(acts); act++) {
        PUT(scribe, WHOLE, "88", OLD_WORLD, guid_of(PARTS));
        PUT(scribe, CLAIM, "8", guid_of(LEVEL));
        PUT(scribe, LEVEL, "888", level, theatre->level->key, theatre->level->hash);
        for (unsigned i = 0; i < acts[act].placed; i++) {
            PUT(scribe, CLAIM, "8", guid_of(LEVEL + 1 + i));
            PUT(scribe, PLACE, "8284", handle_of(theatre, LEVEL + 1 + i), CHEST, level, i);
        }
        FOR_EACH_BIT (placement, acts[act].razed)
            PUT(scribe, RAZE, "84", level, placement);
        cr_assert(scribe_commit(scribe));
        cr_assert_eq(razed_in(world), acts[act].razed);
        cr_assert_eq(razed_in(mirror), acts[act].razed, "act %zu", act);
    }
    world_unfollow(world, &follower);
    mirror_close(mirror);
    rig_destroy(other);
    theatre_close(theatre);
}

Test(whole, it_can_replace_all_of_a_world_that_is_full)
{
    struct theatre *theatre = theatre_open(3);
    for (uint64_t round = 0; round < 2; round++) {
        PUT(&theatre->scribe, WHOLE, "88", 0, 0);
        for (uint32_t i = 0; i < 3; i++)
            PUT(&theatre->scribe, SPAWN, "828", handle_make(i, 0), PEBBLE, 1);
        uint64_t last = scribe_commit_spawn(&theatre->scribe);
        rig_run_ms(theatre->rig, 300);
        const struct throng_client *client = theatre->rig->players[0].client;
        cr_assert(throng_client_find(client, last) && throng_client_replica_count(client) == 3);
    }
    theatre_close(theatre);
}
