/*
 * Random worlds over bad links. At every callback a replica must be what its actor was in that
 * frame, with no secret that is not the client's; and in the end each client must hold exactly what
 * is relevant to it, and hear no more.
 */
#include <math.h>
#include <stdlib.h>

#include "tests/sim/game.h"

enum {
    SEEDS = 60,
    PLAYERS = 5,
    ACTORS = 150,
    COMMITS = 240,
    MOST_GUIDS = 4096,
    MOST_FRAMES = 1024,
};

static const struct throng_class_spec kinds[] = {
    {.relevant_timeout_s = 0.5},
    {.cull_distance = 40, .relevant_timeout_s = THRONG_NO_TIMEOUT, .priority = 4},
    {.cull_distance = 100, .relevant_timeout_s = 1},
    {.always_relevant = true},
    {.only_relevant_to_owner = true},
};

struct truth {
    uint64_t guid, owner, health, secret;
    double x, y;
};

struct puppet {
    throng_actor handle;
    uint32_t kind;
    bool restless;
    struct truth now;
};

struct play {
    struct rig *rig;
    const struct throng_class *classes[COUNT_OF(kinds)];
    struct puppet puppets[ACTORS];
    struct {
        struct puppet *target;
        double x, y;
    } views[PLAYERS];
    struct truth past[MOST_FRAMES][ACTORS];
    uint64_t frames_recorded;
};

#define CHECK(play, condition)                                                     \
    do {                                                                           \
        if (!(condition))                                                          \
            cr_assert_fail("seed %lu: %s", (play)->rig->options.seed, #condition); \
    } while (0)

static void check_replica(struct play *play, const struct player *player,
                          const struct throng_replica *replica, const struct truth *truth)
{
    struct throng_value position = throng_replica_get(replica, POSITION);
    struct throng_value secret = throng_replica_get(replica, SECRET);
    CHECK(play, position.as.vector[0] == truth->x && position.as.vector[1] == truth->y);
    CHECK(play, throng_replica_get(replica, HEALTH).as.natural == truth->health);
    CHECK(play, (secret.kind != THRONG_KIND_NONE) == (truth->owner == player->id));
    CHECK(play, secret.kind == THRONG_KIND_NONE || secret.as.natural == truth->secret);
}

static void inspect(struct player *player, const struct throng_replica *replica)
{
    struct play *play = player->rig->user;
    uint64_t frame = throng_replica_frame(replica) - play->rig->options.first_frame;
    const struct truth *then = play->past[min_u64(frame, play->frames_recorded)];
    size_t i = 0;
    while (i < ACTORS && then[i].guid != throng_replica_guid(replica))
        i++;
    CHECK(play, i < ACTORS);
    check_replica(play, player, replica, &then[i]);
}

/* Frames that the appliance made by itself since the last commit changed nothing. */
static void commit(struct play *play)
{
    struct rig *rig = play->rig;
    rig_commit(rig);
    uint64_t frame = world_status(rig->world).frame - rig->options.first_frame;
    CHECK(play, frame < MOST_FRAMES);
    for (; play->frames_recorded < frame; play->frames_recorded++)
        memcpy(play->past[play->frames_recorded + 1], play->past[play->frames_recorded],
               sizeof *play->past);
    for (size_t i = 0; i < ACTORS; i++) {
        play->puppets[i].now.guid = throng_server_guid(rig->server, play->puppets[i].handle);
        play->past[frame][i] = play->puppets[i].now;
    }
}

/* In quarters, which floats hold exactly, so that the edge of a range is beyond dispute. */
static double stride(struct rig *rig, uint32_t most)
{
    return rig_pick(rig, 8 * most + 1) / 4.0 - most;
}

static void put(struct play *play, struct puppet *puppet, double x, double y)
{
    puppet->now.x = x;
    puppet->now.y = y;
    game_move(play->rig, puppet->handle, x, y);
    for (size_t i = 0; i < PLAYERS; i++) {
        if (play->views[i].target == puppet) {
            play->views[i].x = x;
            play->views[i].y = y;
        }
    }
}

static void respawn(struct play *play, struct puppet *puppet)
{
    struct rig *rig = play->rig;
    for (size_t i = 0; i < PLAYERS; i++)
        if (play->views[i].target == puppet)
            play->views[i].target = NULL;
    if (puppet->handle)
        throng_server_destroy_actor(rig->server, puppet->handle);
    *puppet = (struct puppet){.kind = rig_pick(rig, 13) % COUNT_OF(kinds),
                              .restless = rig_pick(rig, 2),
                              .now.owner = THRONG_NO_CLIENT};
    puppet->handle =
        throng_server_spawn(rig->server, play->classes[puppet->kind], THRONG_NO_CLIENT);
    put(play, puppet, stride(rig, 200), stride(rig, 200));
}

static void look(struct play *play, uint32_t player, struct puppet *at)
{
    play->views[player].target = at;
    play->views[player].x = at->now.x;
    play->views[player].y = at->now.y;
    throng_server_view_actor(play->rig->server, player, at->handle);
}

static void do_something(struct play *play)
{
    struct rig *rig = play->rig;
    struct puppet *puppet = &play->puppets[rig_pick(rig, ACTORS)];
    struct player *player = &rig->players[rig_pick(rig, PLAYERS)];
    uint32_t choice = rig_pick(rig, 100);

    if (choice < 15) {
        respawn(play, puppet);
    } else if (choice < 30) {
        put(play, puppet, stride(rig, 200), stride(rig, 200));
    } else if (choice < 50) {
        puppet->now.health = rig_pick(rig, 2) ? rig_pick(rig, 4) : rig_pick(rig, UINT32_MAX);
        game_set(rig, puppet->handle, HEALTH, throng_uint(puppet->now.health));
    } else if (choice < 70) {
        game_set(rig, puppet->handle, SECRET, throng_uint(++puppet->now.secret));
    } else if (choice < 90) {
        puppet->now.owner = rig_pick(rig, 4) ? player->id : THRONG_NO_CLIENT;
        throng_server_set_owner(rig->server, puppet->handle, puppet->now.owner);
    } else if (choice < 94) {
        look(play, (uint32_t)player->id, puppet);
    } else {
        player->frozen = !player->frozen && rig_pick(rig, 2);
    }
}

static void run_script(struct play *play)
{
    struct rig *rig = play->rig;
    for (uint32_t round = 0; round < COMMITS; round++) {
        for (struct puppet *puppet = play->puppets; puppet < play->puppets + ACTORS; puppet++)
            if (puppet->restless)
                put(play, puppet, puppet->now.x + stride(rig, 2), puppet->now.y + stride(rig, 2));
        for (uint32_t actions = rig_pick(rig, 6); actions; actions--)
            do_something(play);
        commit(play);
        rig_run_ms(rig, rig_pick(rig, 200) ? rig_pick(rig, 60) : 2500);
    }
}

static bool is_relevant(const struct play *play, const struct puppet *puppet, uint32_t player)
{
    const struct throng_class_spec *kind = &kinds[puppet->kind];
    if (kind->always_relevant || puppet->now.owner == player ||
        play->views[player].target == puppet)
        return true;
    double cull = kind->cull_distance != 0 ? kind->cull_distance : 150;
    double dx = puppet->now.x - play->views[player].x, dy = puppet->now.y - play->views[player].y;
    return !kind->only_relevant_to_owner && dx * dx + dy * dy <= cull * cull;
}

static void check_end(struct play *play, const struct player *player)
{
    size_t relevant = 0;
    CHECK(play, throng_client_state(player->client) == THRONG_CLIENT_CONNECTED);
    for (const struct puppet *puppet = play->puppets; puppet < play->puppets + ACTORS; puppet++) {
        const struct throng_replica *replica = game_replica(player, puppet->handle);
        CHECK(play, (replica != NULL) == is_relevant(play, puppet, (uint32_t)player->id));
        if (replica)
            check_replica(play, player, replica, &puppet->now);
        relevant += replica != NULL;
    }
    CHECK(play, throng_client_replica_count(player->client) == relevant);

    bool held[MOST_GUIDS] = {0}, destroyed[MOST_GUIDS] = {0};
    for (const struct event *e = player->events; e < player->events + player->event_count; e++) {
        CHECK(play, e->guid < MOST_GUIDS && !destroyed[e->guid]);
        CHECK(play, held[e->guid] == (e->what != SPAWNED));
        held[e->guid] = e->what != DESPAWNED;
        destroyed[e->guid] = e->what == DESPAWNED && e->reason == THRONG_DESPAWN_DESTROYED;
    }
}

static void play_seed(uint64_t seed)
{
    struct rig_options options = rig_defaults();
    options.seed = seed;
    options.capacity.shards = 1 + seed % 3;
    options.model.rate_bytes_per_s = seed % 4 ? 100000 : 5000;
    options.model.client_ticks_per_s = seed % 5 ? 0 : 40;
    if (seed % 2) { /* frames and milliseconds both pass 2^32 during the run */
        options.first_frame = UINT32_MAX - 100;
        options.first_us = (UINT32_MAX - 3000UL) * US_PER_MS;
    }
    struct play *play = calloc(1, sizeof *play);
    cr_assert_not_null(play);
    struct rig *rig = play->rig = rig_create(options);
    rig->user = play;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        play->classes[i] = game_class(rig, kinds[i]);
    for (size_t i = 0; i < ACTORS; i++)
        respawn(play, &play->puppets[i]);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        uint8_t token[THRONG_TOKEN_BYTES];
        struct token_order order = rig_order(rig, i);
        order.timeout_s = -1;
        token_issue(&rig->realm, &order, &rig->random, token);
        struct player *player = rig_add_player(rig, token, (struct throng_client_options){0});
        player->id = i;
        player->inspect = inspect;
        player->up = player->down = (struct path){0.1 * i * rig_chance(rig), 0.1 * rig_chance(rig),
                                                  rig_pick(rig, 200), rig_pick(rig, 20 * i)};
        look(play, i, &play->puppets[i]);
    }
    run_script(play);

    for (uint32_t i = 0; i < PLAYERS; i++) {
        rig->players[i].up = rig->players[i].down = (struct path){0};
        rig->players[i].frozen = false;
    }
    rig_run_ms(rig, 8000);
    uint64_t sent = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
    rig_run_ms(rig, 1000);
    CHECK(play, rig_counter(rig, COUNTER_PAYLOAD_BYTES) == sent);
    for (uint32_t i = 0; i < PLAYERS; i++)
        check_end(play, &rig->players[i]);
    rig_destroy(rig);
    free(play);
}

Test(convergence, random_worlds_over_bad_links_end_exact)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        play_seed(seed);
}
