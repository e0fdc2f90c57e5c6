/* Seeded play: heroes change hands, with calls both ways, while feeds and processes fail. */
#include "tests/sim/rig/seeds.h"
#include "tests/sim/simulations/troupe.h"

enum {
    HEROES = 8,
    ROUNDS = 6, /* the odd ones end in a restart */
    FRAMES = 120,
};

/* Its SECRET counts its calls to Ann, and its bag has that number too. */
static struct hero {
    uint64_t guid;
    uint32_t called_up, heard_down;
    uint32_t written; /* its SECRET. A death takes that back, but nothing else may. */
} heroes[HEROES];

static bool chance(double odds)
{
    return rig_chance(rig) < odds;
}

static throng_actor shield_of(const struct sim *sim, throng_actor hero)
{
    throng_actor shield = throng_server_get(sim->server, hero, TARGET).as.actor;
    cr_assert_eq(throng_server_outer(sim->server, shield), hero);
    return shield;
}

static void give_shield(struct sim *sim, throng_actor hero)
{
    SIM_OK(sim, throng_server_set(sim->server, hero, TARGET,
                                  throng_reference(sim_spawn_within(sim, hero))));
}

static void act(struct sim *sim, struct hero *hero)
{
    throng_actor actor = throng_server_find(sim->server, hero->guid);
    struct throng_value args[ARGUMENTS];
    hero->written = (uint32_t)sim_get(sim, hero->guid, SECRET) + 1;
    sim_set(sim, hero->guid, SECRET, throng_uint(hero->written));
    SIM_OK(sim, throng_server_set_item(sim->server, actor, BAG, throng_uint(1),
                                       throng_uint(hero->written)));
    call_arguments((struct call){.number = hero->written}, args);
    SIM_OK(sim, throng_server_call(sim->server, actor, OWNER_RELIABLE, args, ARGUMENTS));
    if (chance(0.1)) {
        SIM_OK(sim, throng_server_destroy_actor(sim->server, shield_of(sim, actor)));
        give_shield(sim, actor);
    }
    if (chance(0.5))
        sim_hand(sim, hero->guid, sims[(sim - sims + 1 + rig_pick(rig, SIMS - 1)) % SIMS].name);
}

static void befall(struct sim *sim, bool may_die)
{
    if (chance(0.3))
        sim_mend(sim);
    else if (chance(0.1))
        sim->is_deaf = true;
    else if (chance(0.05))
        sim->is_down = true;
    else if (chance(0.05))
        sim_cut(sim, rig_pick(rig, 300), rig_pick(rig, 1000));
    else if (chance(0.03))
        sim_lose_stream(sim);
    else if (may_die && chance(0.03))
        sim_replace(sim, rig_pick(rig, 300), THRONG_START_TAKE_UP);
}

static void play_frame(bool is_connected, bool may_die)
{
    for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
        for (struct hero *hero = heroes; hero < heroes + HEROES; hero++)
            if (chance(0.3) && throng_server_has_authority(sim->server, hero->guid))
                act(sim, hero);
        befall(sim, may_die);
    }
    for (struct hero *hero = heroes; is_connected && hero < heroes + HEROES; hero++)
        if (chance(0.2))
            call_hero(ann, hero->guid, ++hero->called_up);
    troupe_frames(1);
}

static void settle(void)
{
    for (struct sim *sim = sims; sim < sims + SIMS; sim++)
        sim_mend(sim);
    troupe_frames(4);
}

static void check_hero(struct hero *hero, bool has_had_deaths)
{
    struct sim *holder = holder_of(hero->guid);
    struct throng_item item;
    cr_assert_not_null(holder);
    uint64_t secret = sim_get(holder, hero->guid, SECRET);
    uint64_t shield = throng_server_guid(
        holder->server, shield_of(holder, throng_server_find(holder->server, hero->guid)));
    cr_assert(has_had_deaths || secret == hero->written);
    hero->written = (uint32_t)secret;
    TROUPE_AWAIT(seen_by(ann, hero->guid, SECRET) == secret &&
                 seen_by(bob, hero->guid, HEALTH) == hero->called_up &&
                 seen_by(bob, hero->guid, TARGET) == shield && seen_by(bob, shield, HEALTH) == 0);
    TROUPE_AWAIT(throng_replica_find_item(throng_client_find(bob->client, hero->guid), BAG,
                                          throng_uint(1), &item) &&
                 item.value.as.natural == secret);
}

/* True once Ann has had every call. */
static bool check_calls_down(void)
{
    struct record *record = record_of(ann);
    bool has_all = true;
    for (struct hero *hero = heroes; hero < heroes + HEROES; hero++) {
        for (uint32_t i = 0; i < record->count; i++)
            if (record->calls[i].actor == hero->guid &&
                record->calls[i].call.number != ++hero->heard_down)
                cr_assert_fail("call %u came for %u", record->calls[i].call.number,
                               hero->heard_down);
        has_all &= hero->heard_down == hero->written;
    }
    record->count = 0;
    return has_all;
}

/* Calls end with the connections, so the numbers go on from what the heroes have. */
static void restart(void)
{
    check_calls_down();
    troupe_restart_appliance();
    for (int frame = 0; frame < FRAMES / 4; frame++)
        play_frame(false, false);
    settle();
    troupe_join();
    for (struct hero *hero = heroes; hero < heroes + HEROES; hero++) {
        cr_assert_not_null(holder_of(hero->guid));
        hero->called_up = (uint32_t)sim_get(holder_of(hero->guid), hero->guid, HEALTH);
        hero->heard_down = hero->written;
    }
}

static void expect_heroes_stayed(const struct player *player)
{
    for (uint32_t i = 0; i < player->event_count; i++)
        for (struct hero *hero = heroes; hero < heroes + HEROES; hero++)
            if (player->events[i].what == DESPAWNED && player->events[i].guid == hero->guid)
                cr_assert_fail("a hero was despawned");
}

static void play(uint64_t seed)
{
    troupe_start();
    rig->dice = seed;
    for (struct hero *hero = heroes; hero < heroes + HEROES; hero++) {
        throng_actor actor = sim_spawn(EAST, 7);
        give_shield(EAST, actor);
        *hero = (struct hero){.guid = sim_guid(EAST, actor)};
        TROUPE_AWAIT(seen_by(ann, hero->guid, HEALTH) == 0);
    }
    for (int round = 0; round < ROUNDS; round++) {
        bool restarts = round % 2;
        for (int frame = 0; frame < FRAMES; frame++)
            play_frame(true, !restarts);
        expect_heroes_stayed(bob);
        if (restarts)
            restart();
        settle();
        for (struct hero *hero = heroes; hero < heroes + HEROES; hero++)
            check_hero(hero, !restarts);
        TROUPE_AWAIT(check_calls_down());
        cr_assert_eq(world_status(rig->world).actors, 2 * HEROES);
    }
    cr_assert_gt(NORTH->received, FRAMES);
    troupe_stop();
}

Test(handover_play, each_hero_ends_exact_and_with_one_simulation)
{
    struct seeds seeds = seeds_to_play(1);
    for (uint64_t i = 0; i < seeds.count; i++)
        play(seeds.first + i);
}
