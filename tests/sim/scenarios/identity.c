/* Faults that other replication systems shipped: one actor, owner or period taken for another. */
#include "tests/sim/rig/rules.h"

TestSuite(scenarios_of_identity, .init = rules_start, .fini = rules_stop);

static unsigned resolutions;

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    (void)user;
    cr_assert_eq(throng_replica_follow(replica, property), target);
    resolutions++;
}

/* After two frames `from` leads to `to`, or with 0 nowhere, and so many callbacks have said so. */
static void expect_lead(const struct player *player, throng_actor from, throng_actor to,
                        unsigned callbacks)
{
    game_frames(rig, 2);
    const struct throng_replica *target = throng_replica_follow(game_replica(player, from), TARGET);
    cr_assert_eq(target ? throng_replica_guid(target) : 0,
                 to ? throng_server_guid(rig->server, to) : 0);
    cr_assert_eq(resolutions, callbacks);
    resolutions = 0;
}

Test(scenarios_of_identity, absent_target)
{
    struct player *cat = join_with(9, (struct throng_client_callbacks){.resolved = on_resolved});
    throng_actor a = game_spawn(rig, plain, 1, 0), b = game_spawn(rig, plain, 1, 0);
    game_set(rig, a, TARGET, throng_reference(b));
    for (int turn = 0; turn < 4; turn++) {
        hide_from(b, cat, turn % 2 == 0);
        expect_lead(cat, a, turn % 2 ? b : 0, turn != 0);
    }
    expect_ok(throng_server_destroy_actor(rig->server, b));
    expect_lead(cat, a, 0, 1);

    throng_actor ping = game_spawn(rig, plain, 1, 0), pong = game_spawn(rig, plain, 1, 0);
    game_set(rig, ping, TARGET, throng_reference(pong));
    game_set(rig, pong, TARGET, throng_reference(ping));
    expect_lead(cat, ping, pong, 2);
    expect_lead(cat, pong, ping, 0);

    throng_actor parent = game_spawn(rig, plain, 1, 0);
    frame_without(&cat->down);
    hide_from(parent, cat, true);
    throng_actor child = spawn_linked(global, THRONG_TRAIT_PARENT, parent);
    game_set(rig, child, TARGET, throng_reference(parent));
    expect_lead(cat, child, 0, 0);
    hide_from(parent, cat, false);
    expect_lead(cat, child, parent, 1);
}

static void hold_back_an_update_and_an_ack(throng_actor actor, struct packet *update,
                                           struct packet *ack)
{
    game_frames(rig, 5);
    game_set(rig, actor, HEALTH, throng_uint(1));
    frame_without(&ann->up);
    *ack = ann->last_up;
    game_set(rig, actor, HEALTH, throng_uint(2));
    ann->up.loss = 1;
    frame_without(&ann->down);
    ann->up.loss = 0;
    *update = ann->last_down;
}

/* The held ack comes while F's open is lost, so that taking it for F's would lose F. */
Test(scenarios_of_identity, reused_slot)
{
    struct packet update, ack;
    throng_actor e = game_spawn(rig, plain, 1, 0);
    hold_back_an_update_and_an_ack(e, &update, &ack);
    expect_ok(throng_server_destroy_actor(rig->server, e));
    game_frames(rig, 3);
    throng_actor f = game_spawn(rig, plain, 2, 0);
    game_set(rig, f, HEALTH, throng_uint(50));
    frame_without(&ann->down);
    cr_assert_eq(rig_inject(ann, ack.data, ack.size), COUNTER_DATAGRAMS_HANDLED);
    expect_traffic_to_stop();
    hand_over(ann, &update);
    cr_assert_eq(game_seen(ann, f, HEALTH), 50);
    cr_assert(last_event(ann)->what == SPAWNED);

    hold_back_an_update_and_an_ack(f, &update, &ack);
    expect_ok(throng_server_kick(rig->server, ann->id));
    game_frames(rig, 10);
    struct player *heir = game_join(rig, 9);
    frame_without(&heir->down);
    cr_assert_neq(rig_inject(ann, ack.data, ack.size), COUNTER_DATAGRAMS_HANDLED);
    cr_assert_neq(rig_inject(heir, ack.data, ack.size), COUNTER_DATAGRAMS_HANDLED);
    hand_over(heir, &update);
    game_set(rig, f, HEALTH, throng_uint(60));
    expect_traffic_to_stop();
    cr_assert_eq(game_seen(heir, f, HEALTH), 60);
    cr_assert_eq(throng_client_state(heir->client), THRONG_CLIENT_CONNECTED);
}

static void expect_no_second_secret(struct player *player, const struct throng_replica *replica)
{
    (void)player;
    struct throng_value secret = throng_replica_get(replica, SECRET);
    cr_assert(secret.kind == THRONG_KIND_NONE || secret.as.natural == 1);
}

Test(scenarios_of_identity, new_owner)
{
    throng_actor actor = game_spawn(rig, slow, 1, 0);
    give_to(actor, bob);
    game_set(rig, actor, SECRET, throng_uint(1));
    game_frames(rig, REST_FRAMES);
    give_to(actor, ann);
    rig_frame(rig);
    cr_assert_eq(game_seen(ann, actor, SECRET), 1);
    cr_assert_eq(throng_replica_get(game_replica(bob, actor), SECRET).kind, THRONG_KIND_NONE);

    /* The lost packet has a record with the owner's section, which a resend must not repeat. */
    ann->inspect = expect_no_second_secret;
    game_set(rig, actor, HEALTH, throng_uint(3));
    expect_ok(throng_server_force_update(rig->server, actor));
    frame_without(&ann->down);
    give_to(actor, bob);
    game_set(rig, actor, SECRET, throng_uint(2));
    frame_without(&ann->down);
    cr_assert_eq(game_seen(bob, actor, SECRET), 2);
    expect_traffic_to_stop();
    cr_assert_eq(game_seen(ann, actor, HEALTH), 3);
    cr_assert_eq(throng_replica_get(game_replica(ann, actor), SECRET).kind, THRONG_KIND_NONE);
}

Test(scenarios_of_identity, back_in_range)
{
    struct packet first_period[3];
    throng_actor actor = game_spawn(rig, plain, 100, 0);
    for (size_t i = 0; i < COUNT_OF(first_period); i++) {
        game_set(rig, actor, HEALTH, throng_uint(i + 1));
        ann->down.loss = i == 2;
        rig_frame(rig);
        first_period[i] = ann->last_down;
    }
    ann->down.loss = 0;
    hide_from(actor, ann, true);
    rig_frame(rig);
    game_set(rig, actor, HEALTH, throng_uint(40));
    rig_frame(rig);
    hide_from(actor, ann, false);
    rig_frame(rig);
    for (size_t i = 0; i < COUNT_OF(first_period); i++) {
        hand_over(ann, &first_period[i]);
        cr_assert_eq(game_seen(ann, actor, HEALTH), 40);
    }
    cr_assert_eq(ann->event_count, 4);

    for (int frame = 0; frame < 400; frame++) {
        game_view(ann, frame % 2 ? -49 : -51, 0);
        rig_frame(rig);
    }
    cr_assert_eq(ann->event_count, 4);
    expect_traffic_to_stop();
}

Test(scenarios_of_identity, dormancy)
{
    throng_actor kept = game_spawn(rig, slow, 1, 0), written = game_spawn(rig, slow, 1, 0);
    throng_actor doomed = game_spawn(rig, slow, 1, 0);
    const throng_actor sleepers[] = {kept, written, doomed};
    rig_frame(rig);
    game_view(bob, FAR, 0);
    game_frames(rig, 6 * 30);
    EXPECT_HOLDERS(kept, ANN);

    for (size_t i = 0; i < COUNT_OF(sleepers); i++) {
        game_set(rig, sleepers[i], HEALTH, throng_uint(1));
        expect_ok(throng_server_sleep(rig->server, sleepers[i]));
    }
    frame_without(&ann->down);
    expect_traffic_to_stop();
    cr_assert_eq(game_seen(ann, doomed, HEALTH), 1);
    game_set(rig, written, HEALTH, throng_uint(2));
    expect_ok(throng_server_destroy_actor(rig->server, doomed));
    frame_without(&ann->down);

    game_view(bob, 0, 0);
    game_join(rig, 9);
    game_frames(rig, 30);
    expect_traffic_to_stop();
    for (const struct player *player = rig->players; player < rig->players + 3; player++) {
        cr_assert_eq(throng_client_replica_count(player->client), 2);
        cr_assert_eq(game_seen(player, kept, HEALTH), 1);
        cr_assert_eq(game_seen(player, written, HEALTH), 2);
    }
}
