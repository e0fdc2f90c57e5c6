/* Owner chains, instigators and attachment. */
#include "tests/sim/rig/rules.h"

TestSuite(links, .init = rules_start, .fini = rules_stop);

enum {
    CHAIN = THRONG_MAX_LINKS + 2
};

/* Actor n is n links from `root`. */
static void spawn_chain(throng_actor root, enum throng_trait link, throng_actor chain[CHAIN])
{
    chain[0] = root;
    for (size_t i = 1; i < CHAIN; i++)
        chain[i] = spawn_linked(plain, link, chain[i - 1]);
}

/* Those from `first` up to `end` are held by `holders`, and the rest by nobody. */
static void expect_stretch(const throng_actor chain[CHAIN], size_t first, size_t end,
                           unsigned holders)
{
    for (size_t i = 0; i < CHAIN; i++)
        cr_assert_eq(holders_of(chain[i]), i >= first && i < end ? holders : NOBODY,
                     "actor %zu is held by set %u", i, holders_of(chain[i]));
}

Test(links, ownership_reaches_down_eight_owner_actors_and_moves_with_the_root)
{
    throng_actor chain[CHAIN];
    spawn_chain(game_spawn(rig, plain, FAR, 0), THRONG_TRAIT_OWNER_ACTOR, chain);
    give_to(chain[0], ann);
    game_set(rig, chain[8], SECRET, throng_uint(5));
    game_frames(rig, REST_FRAMES);
    expect_stretch(chain, 0, 9, ANN);
    cr_assert_eq(game_seen(ann, chain[8], SECRET), 5);

    give_to(chain[0], bob);
    rig_frame(rig);
    expect_stretch(chain, 0, 9, BOB);
    cr_assert_eq(game_seen(bob, chain[8], SECRET), 5);
}

Test(links, the_nearest_client_on_an_owner_chain_is_the_only_owner)
{
    throng_actor pawn = game_spawn(rig, personal, 0, 0);
    throng_actor gun = spawn_linked(personal, THRONG_TRAIT_OWNER_ACTOR, pawn);
    throng_actor clip = spawn_linked(personal, THRONG_TRAIT_OWNER_ACTOR, gun);
    give_to(pawn, ann);
    give_to(gun, bob);
    rig_frame(rig);
    EXPECT_HOLDERS(gun, BOB);
    EXPECT_HOLDERS(clip, BOB);
    give_to(gun, NULL);
    rig_frame(rig);
    EXPECT_HOLDERS(clip, ANN);
}

Test(links, attachment_reaches_down_eight_parents)
{
    throng_actor chain[CHAIN];
    spawn_chain(game_spawn(rig, plain, 1, 0), THRONG_TRAIT_PARENT, chain);
    game_frames(rig, REST_FRAMES);
    expect_stretch(chain, 0, 9, BOTH);

    /* The last one's walk ends at actor 1, which it judges by that one's own place. */
    game_move(rig, chain[1], 1, 0);
    rig_frame(rig);
    expect_stretch(chain, 0, CHAIN, BOTH);
    give_trait(chain[0], THRONG_TRAIT_HIDDEN, true);
    rig_frame(rig);
    expect_stretch(chain, 9, CHAIN, BOTH);
}

Test(links, parents_and_owners_relevancy_share_the_eight_steps)
{
    throng_actor chain[CHAIN] = {game_spawn(rig, plain, 1, 0)};
    for (size_t i = 1; i < CHAIN; i++) {
        chain[i] = spawn_linked(plain, i % 2 ? THRONG_TRAIT_PARENT : THRONG_TRAIT_OWNER_ACTOR,
                                chain[i - 1]);
        give_trait(chain[i], THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
    }
    rig_frame(rig);
    expect_stretch(chain, 0, 9, BOTH);
}

Test(links, each_step_is_judged_from_rule_0)
{
    throng_actor chain[CHAIN];
    spawn_chain(game_spawn(rig, plain, FAR, 0), THRONG_TRAIT_PARENT, chain);
    give_to(chain[2], ann);
    hide_from(chain[6], ann, true);
    rig_frame(rig);
    expect_stretch(chain, 2, 6, ANN);
    cr_assert_eq(throng_replica_get(game_replica(ann, chain[3]), SECRET).kind, THRONG_KIND_NONE);
}

Test(links, a_child_inherits_neither_space_nor_groups)
{
    throng_actor parent = game_spawn(rig, plain, 1, 0);
    throng_actor left_behind = spawn_linked(plain, THRONG_TRAIT_PARENT, parent);
    throng_actor taken_along = spawn_linked(plain, THRONG_TRAIT_PARENT, parent);
    throng_actor grouped = spawn_linked(plain, THRONG_TRAIT_PARENT, parent);
    give_client_trait(bob, THRONG_CLIENT_TRAIT_SPACE, 1);
    give_trait(parent, THRONG_TRAIT_SPACE, 1);
    give_trait(taken_along, THRONG_TRAIT_SPACE, 1);
    give_trait(grouped, THRONG_TRAIT_SPACE, 1);
    give_trait(grouped, THRONG_TRAIT_GROUPS, 1);
    rig_frame(rig);
    EXPECT_HOLDERS(left_behind, NOBODY);
    EXPECT_HOLDERS(taken_along, BOB);
    EXPECT_HOLDERS(grouped, NOBODY);
}

Test(links, a_child_has_its_anchors_place_and_cull_distance_but_its_own_timeout)
{
    struct throng_class_spec brief = {.cull_distance = 5, .relevant_timeout_s = 1};
    throng_actor ship = game_spawn(rig, plain, FAR, 0);
    throng_actor sailor = spawn_linked(game_class(rig, brief), THRONG_TRAIT_PARENT, ship);
    game_move(rig, sailor, 1, 0);
    give_trait(ship, THRONG_TRAIT_CULL_DISTANCE, 400);
    game_frames(rig, REST_FRAMES);
    EXPECT_HOLDERS(sailor, NOBODY);
    game_move(rig, ship, 399, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(sailor, BOTH);

    game_move(rig, ship, 401, 0);
    game_frames(rig, 28);
    EXPECT_HOLDERS(sailor, BOTH);
    game_frames(rig, 12);
    EXPECT_HOLDERS(sailor, NOBODY);
    EXPECT_HOLDERS(ship, BOTH);
}

Test(links, a_passenger_views_from_its_vehicle)
{
    throng_actor car = game_spawn(rig, plain, 1000, 0);
    throng_actor passenger = spawn_linked(plain, THRONG_TRAIT_PARENT, car);
    throng_actor start = game_spawn(rig, plain, 1100, 0), goal = game_spawn(rig, plain, 3100, 0);
    throng_actor decoy = game_spawn(rig, plain, FAR, FAR);
    view_from(ann, 0, passenger);
    game_frames(rig, REST_FRAMES);
    EXPECT_HOLDERS(start, ANN);
    game_move(rig, car, 3000, 0);
    rig_frame(rig);
    EXPECT_HOLDERS(goal, ANN);
    EXPECT_HOLDERS(decoy, NOBODY);
}

Test(links, an_instigator_counts_for_those_who_view_from_it_and_is_not_a_chain)
{
    throng_actor pawn = game_spawn(rig, plain, 1, 0);
    throng_actor rocket = spawn_linked(plain, THRONG_TRAIT_INSTIGATOR, pawn);
    throng_actor blast = spawn_linked(plain, THRONG_TRAIT_INSTIGATOR, rocket);
    throng_actor flame = spawn_linked(plain, THRONG_TRAIT_PARENT, rocket);
    give_to(pawn, bob);
    view_from(ann, 0, pawn);
    rig_frame(rig);
    EXPECT_HOLDERS(rocket, ANN);
    EXPECT_HOLDERS(flame, ANN);
    EXPECT_HOLDERS(blast, NOBODY);
}

Test(links, one_to_a_destroyed_actor_is_none_in_that_frame_and_for_good)
{
    throng_actor pawn = game_spawn(rig, personal, 0, 0);
    throng_actor gun = spawn_linked(plain, THRONG_TRAIT_OWNER_ACTOR, pawn);
    throng_actor rocket = spawn_linked(plain, THRONG_TRAIT_INSTIGATOR, pawn);
    throng_actor hat = spawn_linked(plain, THRONG_TRAIT_PARENT, pawn);
    throng_actor shoe = spawn_linked(plain, THRONG_TRAIT_PARENT, pawn);
    const throng_actor far[] = {gun, rocket, hat};
    game_move(rig, shoe, 1, 0);
    give_to(pawn, ann);
    view_from(ann, 0, pawn);
    game_frames(rig, REST_FRAMES);
    cr_assert_eq(throng_client_replica_count(ann->client), 5);
    EXPECT_HOLDERS(shoe, ANN);

    expect_ok(throng_server_destroy_actor(rig->server, pawn));
    for (int round = 0; round < 3; round++) {
        rig_frame(rig);
        for (size_t i = 0; i < COUNT_OF(far); i++)
            cr_assert_eq(holders_of(far[i]), NOBODY, "round %d, actor %zu", round, i);
        EXPECT_HOLDERS(shoe, BOTH);
        throng_actor successor = throng_server_spawn(rig->server, personal, ann->id);
        view_from(ann, 0, successor);
    }
}

Test(links, a_loop_is_refused_and_changes_nothing)
{
    const enum throng_trait links[] = {THRONG_TRAIT_PARENT, THRONG_TRAIT_OWNER_ACTOR};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        throng_actor chain[CHAIN];
        spawn_chain(game_spawn(rig, plain, FAR, 0), links[i], chain);
        give_to(chain[0], ann);
        for (size_t k = 0; k < CHAIN; k++)
            cr_assert_neq(throng_server_set_trait(rig->server, chain[0], links[i],
                                                  throng_reference(chain[k])),
                          THRONG_OK, "a loop of %zu", k + 1);
        rig_frame(rig);
        expect_stretch(chain, 0, 9, ANN);
    }
}
