/* What a simulation can order besides writes: an update now, sleep, a kick, a byte rate. */
#include "tests/sim/rig/rules.h"

TestSuite(commands, .init = rules_start, .fini = rules_stop);

/* Writes in each of 30 frames, and counts those in which Ann has the value at once. */
static unsigned count_prompt(throng_actor actor, void (*order)(throng_actor actor, uint64_t frame),
                             throng_actor ordered)
{
    unsigned prompt = 0;
    rig_frame(rig);
    for (uint64_t frame = 1; frame <= 30; frame++) {
        game_set(rig, actor, HEALTH, throng_uint(frame));
        order(ordered, frame);
        rig_frame(rig);
        prompt += game_seen(ann, actor, HEALTH) == frame;
    }
    return prompt;
}

static void order_update(throng_actor actor, uint64_t frame)
{
    (void)frame;
    expect_ok(throng_server_force_update(rig->server, actor));
}

static void order_sleep(throng_actor actor, uint64_t frame)
{
    (void)frame;
    expect_ok(throng_server_sleep(rig->server, actor));
}

static void order_owner(throng_actor actor, uint64_t frame)
{
    give_to(actor, frame % 2 ? bob : NULL);
}

static void order_trait(throng_actor actor, uint64_t frame)
{
    give_trait(actor, THRONG_TRAIT_SECRET_GROUPS, frame);
}

static void order_hiding(throng_actor actor, uint64_t frame)
{
    hide_from(actor, bob, frame % 2);
}

Test(commands, each_of_these_makes_its_actor_due_at_once_but_not_its_children)
{
    void (*const orders[])(throng_actor, uint64_t) = {order_update, order_sleep, order_owner,
                                                      order_trait, order_hiding};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        throng_actor parent = game_spawn(rig, slow, 1, 0);
        throng_actor child = spawn_linked(slow, THRONG_TRAIT_PARENT, parent);
        cr_assert_eq(count_prompt(parent, orders[i], parent), 30, "order %zu", i);
        cr_assert_leq(count_prompt(child, orders[i], parent), 2, "order %zu", i);
    }
}

Test(commands, a_forced_update_or_a_sleep_without_a_change_sends_nothing)
{
    throng_actor actor = game_spawn(rig, slow, 1, 0);
    game_frames(rig, 5);
    uint64_t before = rig_counter(rig, COUNTER_PAYLOAD_BYTES);
    for (uint64_t frame = 0; frame < 10; frame++) {
        (frame % 2 ? order_sleep : order_update)(actor, frame);
        rig_frame(rig);
    }
    cr_assert_eq(rig_counter(rig, COUNTER_PAYLOAD_BYTES), before);
}

Test(commands, any_write_wakes_a_sleeper_and_a_sleeper_still_comes_and_goes_by_distance)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    for (uint64_t wait = 1; wait <= 6; wait++) {
        expect_ok(throng_server_sleep(rig->server, actor));
        game_frames(rig, (uint32_t)wait);
        game_set(rig, actor, HEALTH, throng_uint(wait));
        rig_frame(rig);
        cr_assert_eq(game_seen(ann, actor, HEALTH), wait);
    }
    expect_ok(throng_server_sleep(rig->server, actor));
    game_view(ann, FAR, 0);
    game_frames(rig, 6 * 30);
    EXPECT_HOLDERS(actor, BOB);
    game_view(ann, 0, 0);
    rig_frame(rig);
    cr_assert_eq(game_seen(ann, actor, HEALTH), 6);
}

Test(commands, a_kick_ends_that_connection_with_its_reason_and_leaves_what_it_owned)
{
    throng_actor pawn = game_spawn(rig, plain, 1, 0);
    give_to(pawn, ann);
    game_set(rig, pawn, SECRET, throng_uint(4));
    rig_frame(rig);
    expect_ok(throng_server_kick(rig->server, ann->id));
    rig_run_ms(rig, 100);
    cr_assert_eq(throng_client_state(ann->client), THRONG_CLIENT_CONNECTED);
    rig_frame(rig);
    cr_assert_eq(throng_client_reason(ann->client), THRONG_DISCONNECT_KICKED);
    game_frames(rig, 5);
    cr_assert(rig->leaves == 1 && rig->last_leave == THRONG_DISCONNECT_KICKED);
    cr_assert_eq(throng_client_state(bob->client), THRONG_CLIENT_CONNECTED);

    struct player *again = rig_join(rig, ann->id);
    game_frames(rig, 5);
    cr_assert_eq(game_seen(again, pawn, SECRET), 4);
}

Test(commands, a_kick_of_a_client_that_is_away_does_not_wait_for_it)
{
    expect_ok(throng_server_kick(rig->server, 9));
    rig_frame(rig);
    struct player *late = game_join(rig, 9);
    game_frames(rig, 10);
    cr_assert_eq(throng_client_state(late->client), THRONG_CLIENT_CONNECTED);
    cr_assert_eq(rig->leaves, 0);
}

/* Offers 400,000 bytes a second for 2 s. Idle credit is two ticks, or one packet. */
static void expect_rate(const struct player *player, uint64_t rate_bytes_per_s,
                        const throng_actor *actors, size_t count)
{
    uint64_t before = player->wire_bytes_down;
    for (uint64_t frame = 1; frame <= 60; frame++) {
        char name[201] = {0};
        memset(name, frame % 2 ? 'a' : 'b', sizeof name - 1);
        for (size_t i = 0; i < count; i++)
            game_set(rig, actors[i], NAME, throng_string(name));
        rig_frame(rig);
        cr_assert_leq(player->wire_bytes_down - before,
                      rate_bytes_per_s * frame / 30 + max_u64(rate_bytes_per_s / 15, 1262),
                      "over %lu bytes a second in frame %lu", rate_bytes_per_s, frame);
    }
    cr_assert_geq(player->wire_bytes_down - before + 1262, 2 * rate_bytes_per_s * 9 / 10,
                  "%lu bytes at %lu a second", player->wire_bytes_down - before, rate_bytes_per_s);
}

Test(commands, a_clients_rate_is_its_own_above_or_below_the_default_to_which_zero_returns)
{
    throng_actor actors[67];
    for (size_t i = 0; i < COUNT_OF(actors); i++)
        actors[i] = game_spawn(rig, plain, 1, 0);
    const uint64_t rates[] = {5000, 250000, 2000, 0};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        give_client_trait(ann, THRONG_CLIENT_TRAIT_RATE, rates[i]);
        expect_rate(ann, rates[i] ? rates[i] : 100000, actors, COUNT_OF(actors));
        expect_rate(bob, 100000, actors, COUNT_OF(actors));
    }
    expect_ok(throng_server_set_client_trait(rig->server, 9, THRONG_CLIENT_TRAIT_RATE,
                                             throng_uint(7000)));
    rig_frame(rig);
    expect_rate(game_join(rig, 9), 7000, actors, COUNT_OF(actors));
}
