/* Who is sent which property, and who is which proxy. */
#include "protocol/schema/property.h"
#include "tests/sim/rig/rules.h"

/* The actor has a property of each condition, whose number is the condition's. */
static const struct throng_class *cls;
static throng_actor actor;

#define OF(name) (1U << THRONG_CONDITION_##name)

enum {
    TO_ALL = OF(NONE) | OF(INITIAL_ONLY) | OF(INITIAL_OR_OWNER),
    TO_SIMULATED = OF(SIMULATED_ONLY) | OF(SIMULATED_OR_PHYSICS),
    TO_BYSTANDER = TO_ALL | OF(SKIP_OWNER) | TO_SIMULATED,
    TO_OWNER = TO_ALL | OF(OWNER_ONLY) | TO_SIMULATED,
    TO_AUTONOMOUS = TO_ALL | OF(OWNER_ONLY) | OF(AUTONOMOUS_ONLY),
    AT_SPAWN = 1,
};

static void write_all(uint64_t value)
{
    for (int i = 0; i < CONDITION_COUNT; i++)
        game_set(rig, actor, i, throng_uint(value));
}

static void start(void)
{
    struct throng_property_spec properties[CONDITION_COUNT];
    for (int i = 0; i < CONDITION_COUNT; i++)
        properties[i] = (struct throng_property_spec){condition_names[i], THRONG_TYPE_UINT32,
                                                      .condition = (enum throng_condition)i};
    struct rig_options options = rig_defaults();
    options.model.queue_delay_s = 1; /* acks are held back here, which must not slow anyone down */
    rules_start_with(options);
    cls = game_class(rig, (struct throng_class_spec){.always_relevant = true,
                                                     .properties = properties,
                                                     .property_count = CONDITION_COUNT});
    actor = throng_server_spawn(rig->server, cls, ann->id);
    write_all(99);
    write_all(AT_SPAWN);
    rig_frame(rig);
}

TestSuite(conditions, .init = start, .fini = rules_stop);

/* Exactly the properties in `sent` are there, with their current values or those at the spawn. */
static void expect_sent(const struct player *player, unsigned sent)
{
    const struct throng_replica *replica = game_replica(player, actor);
    unsigned initial = OF(INITIAL_ONLY) | (sent & OF(OWNER_ONLY) ? 0 : OF(INITIAL_OR_OWNER));
    cr_assert_not_null(replica);
    for (int i = 0; i < CONDITION_COUNT; i++) {
        struct throng_value value = throng_replica_get(replica, i);
        uint64_t expected =
            initial >> i & 1 ? AT_SPAWN : throng_server_get(rig->server, actor, i).as.natural;
        cr_assert_eq(value.kind != THRONG_KIND_NONE, sent >> i & 1, "client %lu and %s, in set %#x",
                     player->id, condition_names[i], sent);
        cr_assert(value.kind == THRONG_KIND_NONE || value.as.natural == expected,
                  "client %lu has %s %lu, not %lu", player->id, condition_names[i],
                  value.as.natural, expected);
    }
    cr_assert_eq(throng_replica_proxy(replica),
                 sent & OF(AUTONOMOUS_ONLY) ? THRONG_PROXY_AUTONOMOUS : THRONG_PROXY_SIMULATED);
}

/* It holds in the next frame, through later writes, and when the actor has come to rest. */
static void expect_from_now(unsigned to_ann, unsigned to_bob)
{
    for (int round = 0; round < 3; round++) {
        if (round == 1)
            write_all(throng_server_get(rig->server, actor, 0).as.natural + 1000);
        game_frames(rig, round == 2 ? REST_FRAMES : 1);
        expect_sent(ann, to_ann);
        expect_sent(bob, to_bob);
    }
}

Test(conditions, follow_the_owner_and_a_former_one_returns_to_the_values_at_spawn)
{
    expect_from_now(TO_OWNER, TO_BYSTANDER);
    give_to(actor, bob);
    expect_from_now(TO_BYSTANDER, TO_OWNER);
    give_to(actor, NULL);
    expect_from_now(TO_BYSTANDER, TO_BYSTANDER);
}

Test(conditions, only_the_owner_of_an_autonomous_actor_is_its_autonomous_proxy)
{
    give_trait(actor, THRONG_TRAIT_AUTONOMOUS, true);
    expect_from_now(TO_AUTONOMOUS, TO_BYSTANDER);
    give_to(actor, bob);
    expect_from_now(TO_BYSTANDER, TO_AUTONOMOUS);
    give_trait(actor, THRONG_TRAIT_AUTONOMOUS, false);
    expect_from_now(TO_BYSTANDER, TO_OWNER);
}

Test(conditions, physics_brings_its_properties_to_the_autonomous_proxy_too)
{
    give_trait(actor, THRONG_TRAIT_AUTONOMOUS, true);
    give_trait(actor, THRONG_TRAIT_PHYSICS, true);
    expect_from_now(TO_AUTONOMOUS | OF(SIMULATED_OR_PHYSICS), TO_BYSTANDER);
    give_trait(actor, THRONG_TRAIT_PHYSICS, false);
    expect_from_now(TO_AUTONOMOUS, TO_BYSTANDER);
}

Test(conditions, custom_is_a_switch_for_everyone)
{
    for (int round = 0; round < 2; round++) {
        give_trait(actor, THRONG_TRAIT_CUSTOM, true);
        expect_from_now(TO_OWNER | OF(CUSTOM), TO_BYSTANDER | OF(CUSTOM));
        give_trait(actor, THRONG_TRAIT_CUSTOM, false);
        expect_from_now(TO_OWNER, TO_BYSTANDER);
    }
}

Test(conditions, group_only_takes_a_secret_group_in_common_even_for_the_owner)
{
    give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, bit_at(63) | 1);
    expect_from_now(TO_OWNER, TO_BYSTANDER);
    give_trait(actor, THRONG_TRAIT_SECRET_GROUPS, bit_at(63) | 2);
    expect_from_now(TO_OWNER, TO_BYSTANDER | OF(GROUP_ONLY));
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, 2);
    give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, 1);
    expect_from_now(TO_OWNER | OF(GROUP_ONLY), TO_BYSTANDER);
}

Test(conditions, follow_an_owner_chain_but_not_a_parent_or_its_traits)
{
    throng_actor pawn = game_spawn(rig, plain, 1, 0);
    give_to(pawn, bob);
    give_trait(pawn, THRONG_TRAIT_AUTONOMOUS, true);
    give_trait(pawn, THRONG_TRAIT_CUSTOM, true);
    give_to(actor, NULL);
    give_trait(actor, THRONG_TRAIT_PARENT, pawn);
    expect_from_now(TO_BYSTANDER, TO_BYSTANDER);
    give_trait(actor, THRONG_TRAIT_OWNER_ACTOR, pawn);
    expect_from_now(TO_BYSTANDER, TO_OWNER);
    give_to(pawn, ann);
    expect_from_now(TO_OWNER, TO_BYSTANDER);
    expect_ok(throng_server_destroy_actor(rig->server, pawn));
    expect_from_now(TO_BYSTANDER, TO_BYSTANDER);
}

Test(conditions, a_late_or_returning_client_gets_the_values_at_spawn_too)
{
    hide_from(actor, bob, true);
    write_all(2);
    game_frames(rig, 5);
    hide_from(actor, bob, false);
    struct player *late = game_join(rig, 9);
    game_frames(rig, 2);
    expect_sent(late, TO_BYSTANDER);
    expect_sent(bob, TO_BYSTANDER);
}

Test(conditions, a_write_that_a_client_is_not_sent_costs_it_not_a_byte)
{
    game_frames(rig, 5);
    uint64_t before = throng_client_stats(bob->client).payload_bytes;
    FOR_EACH_BIT (i, low_bits(CONDITION_COUNT) & ~(OF(NONE) | OF(SKIP_OWNER) | TO_SIMULATED)) {
        game_set(rig, actor, (int)i, throng_uint(2));
        game_frames(rig, 2);
        cr_assert_eq(throng_client_stats(bob->client).payload_bytes, before, "%s",
                     condition_names[i]);
    }
}

Test(conditions, a_change_that_is_undone_before_its_ack_ends_undone)
{
    write_all(2);
    game_frames(rig, 5);
    for (int lost = 0; lost < 2; lost++) {
        give_to(actor, bob);
        ann->up.loss = bob->up.loss = 1;
        rig_frame(rig);
        give_to(actor, ann);
        ann->down.loss = bob->down.loss = lost;
        rig_frame(rig);
        ann->up = ann->down = bob->up = bob->down = (struct path){0};
        expect_traffic_to_stop();
        expect_from_now(TO_OWNER, TO_BYSTANDER);
    }
}

Test(conditions, each_change_shows_at_once_while_the_open_before_it_is_unacked)
{
    ann->up.delay_ms = bob->up.delay_ms = 400;
    give_trait(actor, THRONG_TRAIT_SECRET_GROUPS, 1);
    for (unsigned turn = 0; turn < 64; turn++) {
        unsigned on = turn ^ turn >> 1; /* one switch turns at a time */
        give_trait(actor, THRONG_TRAIT_CUSTOM, on & 1);
        give_client_trait(bob, THRONG_CLIENT_TRAIT_GROUPS, on >> 1 & 1);
        give_to(actor, on & 4 ? bob : ann);
        rig_frame(rig);
        unsigned custom = on & 1 ? OF(CUSTOM) : 0, secret = on & 2 ? OF(GROUP_ONLY) : 0;
        expect_sent(ann, (on & 4 ? TO_BYSTANDER : TO_OWNER) | custom);
        expect_sent(bob, (on & 4 ? TO_OWNER : TO_BYSTANDER) | custom | secret);
    }
}

static unsigned proxy_changes[2];

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    (void)user;
    (void)replica;
    proxy_changes[proxy]++;
}

Test(conditions, a_client_hears_once_of_a_new_proxy_even_if_no_property_depends_on_it)
{
    struct player *driver =
        join_with(9, (struct throng_client_callbacks){.proxy_changed = on_proxy_changed});
    throng_actor car = game_spawn(rig, slow, 1, 0);
    give_to(car, driver);
    game_frames(rig, REST_FRAMES);
    give_trait(car, THRONG_TRAIT_AUTONOMOUS, true);
    frame_without(&driver->up);
    cr_assert_eq(proxy_changes[THRONG_PROXY_AUTONOMOUS], 1);
    give_trait(car, THRONG_TRAIT_AUTONOMOUS, false);
    frame_without(&driver->down);
    expect_traffic_to_stop();
    cr_assert_eq(proxy_changes[THRONG_PROXY_AUTONOMOUS], 1);
    cr_assert_eq(proxy_changes[THRONG_PROXY_SIMULATED], 1);
    cr_assert_eq(player_count_events(driver, UPDATED), 0);
}
