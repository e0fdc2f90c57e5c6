/* Hand-overs through cuts, deaths and restarts. */
#include "tests/sim/simulations/troupe.h"

static uint64_t hero, shield, fan; /* East's. The fan refers to the hero, and is attached to it. */

static void start(void)
{
    troupe_start();
    throng_actor outer = sim_spawn(EAST, 7), follower = sim_spawn(EAST, THRONG_NO_CLIENT);
    SIM_OK(EAST, throng_server_view_actor(EAST->server, 7, outer));
    SIM_OK(EAST, throng_server_set(EAST->server, follower, TARGET, throng_reference(outer)));
    SIM_OK(EAST, throng_server_set_trait(EAST->server, follower, THRONG_TRAIT_PARENT,
                                         throng_reference(outer)));
    shield = sim_guid(EAST, sim_spawn_within(EAST, outer));
    hero = sim_guid(EAST, outer);
    fan = sim_guid(EAST, follower);
    TROUPE_AWAIT(seen_by(ann, shield, HEALTH) == 0 && seen_by(bob, shield, HEALTH) == 0);
}

TestSuite(handover_outages, .init = start, .fini = troupe_stop);

static void expect_view_with(const struct sim *sim)
{
    struct throng_setting view = {THRONG_SETTING_VIEW, .client_id = 7};
    for (struct sim *each = sims; each < sims + SIMS; each++)
        cr_assert_eq(throng_server_find_setting(each->server, &view), each == sim,
                     "%s, at health %u", each->name, (unsigned)sim_get(sim, hero, HEALTH));
}

/* It has the hero and the view from it, and what it writes reaches the players. */
static void expect_with(struct sim *sim, uint32_t health)
{
    static uint32_t stamp;
    TROUPE_AWAIT(holder_of(hero) == sim && sim_get(sim, hero, HEALTH) == health);
    cr_assert_eq(holder_of(shield), sim);
    sim_set(sim, shield, HEALTH, throng_uint(++stamp));
    TROUPE_AWAIT(seen_by(ann, shield, HEALTH) == stamp && seen_by(bob, hero, HEALTH) == health);
    expect_view_with(sim);
    cr_assert_eq(player_count_events(ann, DESPAWNED), 0);
}

Test(handover_outages, a_receiver_that_is_away_gets_it_when_it_is_back)
{
    sim_cut(WEST, 0, 0);
    sim_hand(EAST, hero, "west");
    call_hero(ann, hero, 1);
    troupe_frames(12 * SECOND);
    cr_assert_null(holder_of(hero));
    sim_mend(WEST);
    expect_with(WEST, 1);
}

Test(handover_outages, a_new_process_gets_what_the_dead_one_had_not_accepted)
{
    for (enum throng_start how = THRONG_START_FRESH; how <= THRONG_START_TAKE_UP; how++) {
        struct sim *giver = &sims[how], *receiver = &sims[how + 1];
        receiver->is_down = true;
        sim_hand(giver, hero, receiver->name);
        call_hero(ann, hero, how + 1);
        troupe_frames(SECOND);
        sim_replace(receiver, 0, how);
        sim_mend(receiver);
        expect_with(receiver, how + 1);
        cr_assert_eq(receiver->received, 2);
    }
}

Test(handover_outages, a_giver_that_dies_has_handed_over_if_its_commit_came_whole)
{
    sim_hand(EAST, hero, "west");
    call_hero(ann, hero, 1);
    rig_run_ms(rig, 2000);
    SIM_OK(EAST, throng_server_commit(EAST->server));
    sim_replace(EAST, 20, THRONG_START_TAKE_UP);
    sim_mend(EAST);
    expect_with(EAST, 1);

    sim_hand(EAST, hero, "west");
    SIM_OK(EAST, throng_server_commit(EAST->server));
    WEST->is_down = true;
    sim_replace(EAST, SIZE_MAX, THRONG_START_FRESH);
    sim_mend(EAST);
    sim_commit(EAST);
    sim_mend(WEST);
    TROUPE_AWAIT(seen_by(ann, fan, HEALTH) == UINT64_MAX);
    ann->event_count = 0;
    expect_with(WEST, 1);
}

Test(handover_outages, either_feed_can_be_cut_at_any_byte)
{
    enum {
        PAST_THE_PORTRAIT = 1200
    };
    for (size_t bytes = 0; bytes < PAST_THE_PORTRAIT; bytes++) {
        struct sim *giver = &sims[bytes % 2], *receiver = &sims[!(bytes % 2)];
        sim_set(giver, hero, SECRET, throng_uint(bytes));
        sim_hand(giver, hero, receiver->name);
        SIM_OK(giver, throng_server_commit(giver->server));
        sim_cut(giver, bytes % 80, bytes % 7);
        sim_mend(giver);
        sim_cut(receiver, 0, bytes);
        cr_assert(bytes + 1 < PAST_THE_PORTRAIT || holder_of(hero), "the portrait is longer");
        sim_cut(receiver, bytes % 90, 0);
        sim_mend(receiver);
        cr_assert_eq(sim_get(receiver, hero, SECRET), bytes);
    }
    cr_assert_eq(EAST->received + WEST->received, 2 * PAST_THE_PORTRAIT);
    expect_with(EAST, 0);
}

Test(handover_outages, forgetting_a_receiver_sends_back_what_it_has_not_accepted)
{
    sim_cut(WEST, 0, 0);
    sim_hand(EAST, hero, "west");
    call_hero(ann, hero, 1);
    troupe_frames(SECOND);
    cr_assert(world_forget(rig->world, "west", rig->now.us, NULL));
    expect_with(EAST, 1);
    cr_assert_str_eq(EAST->from, "west");
}

Test(handover_outages, an_operator_can_destroy_it_in_transit)
{
    uint8_t operation[1 + 8];
    struct receipt receipt;
    WEST->is_down = true;
    sim_hand(EAST, hero, "west");
    troupe_frames(1);
    put_u64(put_u8(operation, OPERATION_DESTROY), hero);
    struct source *operator_ = world_attach(rig->world, &(struct source_events){0});
    cr_assert(world_commit(rig->world, operator_, operation, sizeof operation, rig->now.us,
                           &receipt, NULL));
    world_detach(rig->world, operator_);
    sim_mend(WEST);
    troupe_frames(1);
    cr_assert(WEST->received == 2 && WEST->lost == 2 && !EAST->lost && !holder_of(hero));
    cr_assert(sim_guid(WEST, sim_spawn(WEST, 7)) && sim_guid(EAST, sim_spawn(EAST, 7)));
}

Test(handover_outages, forgetting_both_ends_ends_it)
{
    sim_cut(WEST, 0, 0);
    sim_hand(EAST, hero, "west");
    troupe_frames(1);
    sim_cut(EAST, 0, 0);
    cr_assert(world_forget(rig->world, "east", rig->now.us, NULL));
    cr_assert_eq(world_status(rig->world).actors, 2);
    cr_assert(world_forget(rig->world, "west", rig->now.us, NULL));
    cr_assert_eq(world_status(rig->world).actors, 0);
    TROUPE_AWAIT(seen_by(ann, hero, HEALTH) == UINT64_MAX &&
                 seen_by(bob, shield, HEALTH) == UINT64_MAX);
}

/* Restarts ------------------------------------------------------------------------------------ */

enum progress {
    UNSENT,
    APPLIED,
    RECEIVED,  /* and changed, unknown to the giver */
    PASSED_ON, /* the same, and the third has it */
    RELEASED,
    PROGRESS_COUNT,
};

/* Returns who must have the hero in the end, with its health raised by one. */
static struct sim *hand_over_so_far(enum progress progress)
{
    uint64_t health = sim_get(EAST, hero, HEALTH);
    struct sim *last = progress == PASSED_ON ? NORTH : WEST;
    EAST->is_deaf = progress != RELEASED;
    sim_set(EAST, hero, HEALTH, throng_uint(progress < RECEIVED ? health + 1 : 0));
    sim_hand(EAST, hero, "west");
    EAST->is_down = progress == UNSENT;
    sim_commit(EAST);
    if (progress < RECEIVED)
        return last;
    WEST->passes_to = progress == PASSED_ON ? "north" : NULL;
    troupe_frames(3);
    WEST->passes_to = NULL;
    sim_set(last, hero, HEALTH, throng_uint(health + 1));
    sim_commit(last);
    return last;
}

Test(handover_outages, a_restart_at_any_step_leaves_it_with_the_last_receiver)
{
    static const int orders[][SIMS] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                       {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    uint32_t health = 0;
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        for (size_t order = 0; order < COUNT_OF(orders); order++) {
            struct sim *last = hand_over_so_far(progress);
            troupe_restart_appliance();
            for (int i = 0; i < SIMS; i++) {
                sim_mend(&sims[orders[order][i]]);
                troupe_frames(2);
            }
            expect_view_with(last);
            troupe_join(); /* which has the rig's own simulation set a view */
            troupe_frames(1);
            SIM_OK(last, throng_server_view_actor(last->server, 7,
                                                  throng_server_find(last->server, hero)));
            expect_with(last, ++health);
            struct actor_info info;
            cr_assert(world_find_actor(rig->world, fan, &info) && info.parent == hero);
            TROUPE_AWAIT(seen_by(bob, fan, TARGET) == hero);
            cr_assert_eq(world_status(rig->world).actors, 3);
            sim_hand(last, hero, "east");
            troupe_frames(2);
        }
    }
    cr_assert_eq(EAST->lost + WEST->lost + NORTH->lost, 0);
}

static bool has_hero(const char *name, bool in_transit)
{
    struct actor_info info;
    cr_assert(world_find_actor(rig->world, hero, &info));
    return strcmp(info.simulation, name) == 0 && info.in_transit == in_transit;
}

Test(handover_outages, a_name_that_does_not_come_after_a_restart_sends_it_back)
{
    EAST->is_deaf = true;
    sim_hand(EAST, hero, "nowhere");
    sim_commit(EAST);
    troupe_restart_appliance();
    sim_mend(EAST);
    troupe_frames(9 * SECOND);
    cr_assert(has_hero("nowhere", true));
    troupe_frames(2 * SECOND);
    cr_assert(has_hero("east", false) && holder_of(hero) == EAST && holder_of(shield) == EAST);
    cr_assert_str_eq(EAST->from, "nowhere");
    cr_assert_not(world_forget(rig->world, "nowhere", rig->now.us, NULL));
}

Test(handover_outages, a_receiver_that_returns_after_that_does_not_have_it_too)
{
    for (enum progress progress = RECEIVED; progress <= PASSED_ON; progress++) {
        struct sim *last = hand_over_so_far(progress);
        troupe_restart_appliance();
        sim_mend(EAST);
        troupe_frames(11 * SECOND);
        sim_mend(WEST);
        sim_mend(NORTH);
        troupe_frames(2);
        cr_assert(holder_of(hero) == EAST && holder_of(shield) == EAST && last->lost == 2);
        cr_assert_eq(world_status(rig->world).actors, 3);
        rig_mend_feed(rig);
    }
}

Test(handover_outages, a_dropped_stream_at_any_step_does_the_same_unseen)
{
    uint32_t health = 0;
    for (enum progress progress = 0; progress < PROGRESS_COUNT; progress++) {
        for (struct sim *sim = sims; sim < sims + SIMS; sim++) {
            struct sim *last = hand_over_so_far(progress);
            sim_lose_stream(sim);
            sim_mend(sim);
            sim_mend(EAST);
            expect_with(last, ++health);
            sim_hand(last, hero, "east");
            troupe_frames(2);
        }
    }
    cr_assert_eq(throng_server_stats(EAST->server).restores, PROGRESS_COUNT);
}

Test(handover_outages, a_restore_leaves_alone_what_another_has_set_since)
{
    struct throng_setting space = {THRONG_SETTING_CLIENT_TRAIT, THRONG_CLIENT_TRAIT_SPACE,
                                   .client_id = 8};
    SIM_OK(EAST, throng_server_admit(EAST->server, 8, 1));
    troupe_frames(1);
    SIM_OK(WEST, throng_server_set_client_trait(WEST->server, 8, THRONG_CLIENT_TRAIT_SPACE,
                                                throng_uint(2)));
    troupe_frames(1);
    cr_assert(!throng_server_find_setting(EAST->server, &space));
    sim_lose_stream(EAST);
    sim_mend(EAST);
    sim_replace(WEST, 0, THRONG_START_TAKE_UP);
    sim_mend(WEST);
    cr_assert(throng_server_find_setting(WEST->server, &space) && space.value == 2);
}

Test(handover_outages, a_view_from_anothers_actor_holds_though_that_is_restored_later)
{
    SIM_OK(NORTH, throng_server_view_actor(NORTH->server, 9, hero));
    troupe_frames(1);
    troupe_restart_appliance();
    for (int i = SIMS; i--;) {
        sim_mend(&sims[i]);
        troupe_frames(2);
    }
    struct player *guest = rig_join(rig, 9);
    TROUPE_AWAIT(seen_by(guest, fan, HEALTH) == 0);
}
