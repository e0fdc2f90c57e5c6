/* Random games with calls in every direction, over bad links: the script. */
#include "tests/sim/calls/play.h"

enum {
    SEEDS = 100,
    ACTORS = 24,
    COMMITS = 200,
};

const struct throng_class_spec play_kinds[KINDS] = {
    {.relevant_timeout_s = 0.5},
    {.cull_distance = 80, .relevant_timeout_s = THRONG_NO_TIMEOUT, .priority = 4},
    {.relevant_timeout_s = 1, .update_hz = 2},
    {.always_relevant = true},
    {.only_relevant_to_owner = true},
};

struct play play;
static const struct throng_class *classes[KINDS];
static struct life *living[ACTORS];

/* In quarters, which floats hold exactly, so that the edge of a range is beyond dispute. */
static double stride(uint32_t most)
{
    return rig_pick(rig, 8 * most + 1) / 4.0 - most;
}

static void put(struct life *life, double x, double y)
{
    life->now.x = x;
    life->now.y = y;
    life->written = true;
    game_move(rig, life->handle, x, y);
}

static void pick_owner(struct life *life)
{
    life->now.owner = rig_pick(rig, 5) ? rig_pick(rig, PLAYERS) : THRONG_NO_CLIENT;
    life->now.secret = 1 + rig_pick(rig, 1000000);
    life->owned_since_us = rig->now.us;
    life->written = true;
    expect_ok(throng_server_set_owner(rig->server, life->handle, life->now.owner));
    game_set(rig, life->handle, SECRET, throng_uint(life->now.secret));
}

static void stamp(struct life *life)
{
    if (!life->written)
        return;
    life->written = false;
    life->now.previous = life->version;
    life->version = ++play.version_count;
    CHECK(life->version < MOST_VERSIONS);
    play.versions[life->version] = life->now;
    game_set(rig, life->handle, HEALTH, throng_uint(life->version));
}

static void respawn(struct life **place)
{
    if (*place) {
        stamp(*place);
        (*place)->destroyed = true;
        expect_ok(throng_server_destroy_actor(rig->server, (*place)->handle));
    }
    CHECK(play.life_count < MOST_LIVES);
    struct life *life = *place = &play.lives[play.life_count++];
    life->now.life = life;
    life->kind = rig_pick(rig, KINDS);
    life->handle = throng_server_spawn(rig->server, classes[life->kind], THRONG_NO_CLIENT);
    put(life, stride(150), stride(150));
    pick_owner(life);
}

static struct call pick_call(enum rpc rpc, uint32_t number)
{
    CHECK(number < MOST_CALLS);
    uint32_t most = rig_pick(rig, 20) ? 8 : rpcs[rpc].reliable ? 3000 : 200;
    return (struct call){rpc, number, .size = rig_pick(rig, most)};
}

static void call_clients(struct life *life)
{
    struct call call = pick_call(rig_pick(rig, SERVER_RELIABLE), play.down_count);
    play.downs[play.down_count++] = (struct down){call, .life = life};
    expect_ok(try_down(life->handle, call));
}

/* Mostly by the owner, who may have lost the actor by the time that the call arrives. */
static void call_simulation(struct life *life, const struct player *player)
{
    if (life->now.owner != THRONG_NO_CLIENT && rig_pick(rig, 4))
        player = &rig->players[life->now.owner];
    const struct throng_replica *replica = game_replica(player, life->handle);
    if (!replica || player->frozen)
        return;
    struct seat *seat = &play.seats[player->id];
    struct call call = pick_call(SERVER_RELIABLE + rig_pick(rig, 2), seat->up_count);
    seat->ups[seat->up_count++] = (struct up){call, life, .made_us = rig->now.us};
    CHECK(try_up(player, replica, call) == THRONG_OK);
}

static void look(struct player *player)
{
    struct seat *seat = &play.seats[player->id];
    seat->x = stride(100);
    seat->y = stride(100);
    game_view(player, seat->x, seat->y);
}

static void do_something(struct life **place)
{
    struct life *life = *place;
    struct player *player = &rig->players[rig_pick(rig, PLAYERS)];
    uint32_t choice = rig_pick(rig, 100);

    if (choice < 35) {
        call_clients(life);
    } else if (choice < 50) {
        call_simulation(life, player);
    } else if (choice < 60) {
        respawn(place);
    } else if (choice < 68) {
        put(life, stride(150), stride(150));
    } else if (choice < 78) {
        put(life, life->now.x + stride(6), life->now.y + stride(6));
    } else if (choice < 86) {
        pick_owner(life);
    } else if (choice < 95) {
        life->now.hidden ^= 1U << player->id;
        life->written = true;
        hide_from(life->handle, player, life->now.hidden & 1U << player->id);
    } else if (choice < 97) {
        look(player);
    } else {
        player->frozen = !player->frozen && rig_pick(rig, 2);
    }
}

static void commit(void)
{
    for (size_t i = 0; i < ACTORS; i++)
        stamp(living[i]);
    rig_commit(rig);
    referee_commit();
}

/* It dwells on one actor at a time, since faults lie where several things befall the same one. */
static void run_script(void)
{
    struct life **place = living;
    for (uint32_t round = 0; round < COMMITS; round++) {
        for (uint32_t actions = rig_pick(rig, 10); actions; actions--) {
            if (rig_pick(rig, 4) == 0)
                place = &living[rig_pick(rig, ACTORS)];
            do_something(place);
        }
        commit();
        rig_run_ms(rig, !rig_pick(rig, 150) ? 2500 : rig_pick(rig, 4) ? rig_pick(rig, 60) : 0);
    }
}

static void start(uint64_t seed)
{
    struct rig_options options = rig_defaults();
    options.seed = seed;
    options.capacity.actors = 1024;
    options.capacity.shards = 1 + seed % 3;
    options.model.rate_bytes_per_s = seed % 4 ? 100000 : 3000;
    options.model.client_ticks_per_s = seed % 5 ? 0 : 30;
    options.model.calls_per_s = seed % 7 ? 200 : 2;
    options.callbacks.called = referee_up;
    if (seed % 2) { /* frames and milliseconds both pass 2^32 during the run */
        options.first_frame = UINT32_MAX - 100;
        options.first_us = (UINT32_MAX - 3000UL) * US_PER_MS;
    }
    rig = rig_create(options);
    memset(&play, 0, sizeof play);
    memset(living, 0, sizeof living);

    for (uint32_t i = 0; i < PLAYERS; i++) {
        uint8_t token[THRONG_TOKEN_BYTES];
        struct token_order order = rig_order(rig, i);
        order.timeout_s = -1;
        token_issue(&rig->realm, &order, &rig->random, token);
        struct player *player = rig_add_player(
            rig, token, (struct throng_client_options){.callbacks.called = referee_down});
        player->id = i;
        player->inspect = referee_replica;
        player->up = player->down = (struct path){.loss = 0.1 * i * rig_chance(rig),
                                                  0.2 * rig_chance(rig),
                                                  rig_pick(rig, 200),
                                                  rig_pick(rig, 30 * i)};
        look(player);
    }
    /* The last to join is granted but not yet linked when the first calls are made. */
    while (rig->joins < PLAYERS)
        rig_run_ms(rig, 1);
    for (size_t i = 0; i < KINDS; i++)
        classes[i] = calls_class(play_kinds[i]);
    for (size_t i = 0; i < ACTORS; i++)
        respawn(&living[i]);
}

static uint64_t traffic(void)
{
    struct world_status status = world_status(rig->world);
    return rig_counter(rig, COUNTER_PAYLOAD_BYTES) + status.calls_in + status.calls_not_owned;
}

static void heal_and_await_quiet(void)
{
    for (uint32_t i = 0; i < PLAYERS; i++) {
        rig->players[i].up = rig->players[i].down = (struct path){0};
        rig->players[i].frozen = false;
    }
    uint64_t deadline_us = rig->now.us + 120 * US_PER_S, before;
    do {
        CHECK(rig->now.us < deadline_us);
        before = traffic();
        rig_run_ms(rig, 3000);
    } while (traffic() != before);
}

Test(calls_at_random, calls_keep_their_promises_over_bad_links)
{
    uint64_t calls_up = 0, calls_down = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        start(seed);
        run_script();
        heal_and_await_quiet();
        for (uint32_t i = 0; i < PLAYERS; i++)
            referee_end(&rig->players[i]);
        calls_up += world_status(rig->world).calls_in;
        calls_down += rig_counter(rig, COUNTER_CALLS_QUEUED);
        CHECK(!world_status(rig->world).calls_malformed &&
              !rig_counter(rig, COUNTER_DROP_BAD_PAYLOAD));
        rig_destroy(rig);
    }
    cr_assert(calls_up > 10 * SEEDS && calls_down > 100 * SEEDS, "only %lu calls up and %lu down",
              calls_up, calls_down);
}
