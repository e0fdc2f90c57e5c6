/* The relevancy rules, of which the first that matches decides. */
#include "tests/sim/rig/rules.h"

TestSuite(rules, .init = rules_start, .fini = rules_stop);

Test(rules, a_client_holds_only_the_actors_of_its_space)
{
    throng_actor here = game_spawn(rig, plain, 1, 0), there = game_spawn(rig, plain, 1, 0);
    throng_actor nowhere = game_spawn(rig, plain, 1, 0);
    give_trait(there, THRONG_TRAIT_SPACE, UINT32_MAX);
    give_trait(nowhere, THRONG_TRAIT_SPACE, 65536);
    give_client_trait(bob, THRONG_CLIENT_TRAIT_SPACE, UINT32_MAX);
    rig_frame(rig);
    EXPECT_HOLDERS(here, ANN);
    EXPECT_HOLDERS(there, BOB);
    EXPECT_HOLDERS(nowhere, NOBODY);
}

Test(rules, one_group_in_common_is_enough_and_an_actor_without_groups_is_for_all)
{
    const struct {
        uint64_t groups;
        unsigned holders;
    } cases[] = {{0, BOTH}, {1, ANN},          {2, NOBODY},
                 {3, ANN},  {bit_at(63), ANN}, {bit_at(32), NOBODY}};
    give_client_trait(ann, THRONG_CLIENT_TRAIT_GROUPS, bit_at(63) | 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        throng_actor actor = game_spawn(rig, plain, 1, 0);
        give_trait(actor, THRONG_TRAIT_GROUPS, cases[i].groups);
        rig_frame(rig);
        cr_assert_eq(holders_of(actor), cases[i].holders, "case %zu", i);
    }
}

Test(rules, an_actor_is_hidden_from_each_client_on_its_own)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    hide_from(actor, ann, true);
    hide_from(actor, ann, true);
    hide_from(actor, bob, true);
    rig_frame(rig);
    EXPECT_HOLDERS(actor, NOBODY);
    hide_from(actor, ann, false);
    rig_frame(rig);
    EXPECT_HOLDERS(actor, ANN);
}

Test(rules, a_hiding_waits_for_its_client_and_ends_with_its_actor)
{
    throng_actor actor = game_spawn(rig, plain, 1, 0);
    expect_ok(throng_server_hide(rig->server, actor, 9, true));
    rig_frame(rig);
    struct player *late = game_join(rig, 9);
    game_frames(rig, 5);
    cr_assert_eq(late->event_count, 0);

    expect_ok(throng_server_destroy_actor(rig->server, actor));
    rig_frame(rig);
    throng_actor successor = game_spawn(rig, plain, 1, 0);
    rig_frame(rig);
    cr_assert_not_null(game_replica(late, successor));
}

/* Each is relevant to Ann by one clause of rule 1, and otherwise of class `cls`. */
enum {
    CLAUSES = 4
};

static void spawn_for_rule_1(const struct throng_class *cls, throng_actor actors[CLAUSES])
{
    throng_actor eye = game_spawn(rig, plain, 0, 0);
    actors[0] = game_spawn(rig, global, FAR, 0);
    actors[1] = game_spawn(rig, cls, FAR, 0);
    give_to(actors[1], ann);
    actors[2] = game_spawn(rig, cls, -FAR, 0);
    view_from(ann, 1, actors[2]);
    actors[3] = spawn_linked(cls, THRONG_TRAIT_INSTIGATOR, eye);
    view_from(ann, 0, eye);
}

Test(rules, rule_0_comes_before_every_clause_of_rule_1)
{
    for (int bar = 0; bar < 3; bar++) {
        throng_actor actors[CLAUSES];
        spawn_for_rule_1(plain, actors);
        for (size_t i = 0; i < CLAUSES; i++) {
            if (bar == 2)
                hide_from(actors[i], ann, true);
            else
                give_trait(actors[i], bar ? THRONG_TRAIT_GROUPS : THRONG_TRAIT_SPACE, 1);
        }
        game_frames(rig, 5);
        for (size_t i = 0; i < CLAUSES; i++)
            cr_assert_null(game_replica(ann, actors[i]), "bar %d, clause %zu", bar, i);
    }
}

Test(rules, every_clause_of_rule_1_comes_before_rules_2_to_5)
{
    throng_actor actors[CLAUSES], absent = game_spawn(rig, personal, FAR, -FAR);
    spawn_for_rule_1(personal, actors);
    for (size_t i = 0; i < CLAUSES; i++) {
        give_trait(actors[i], THRONG_TRAIT_OWNER_ACTOR, absent);
        give_trait(actors[i], THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
        give_trait(actors[i], THRONG_TRAIT_PARENT, absent);
        give_trait(actors[i], THRONG_TRAIT_HIDDEN, true);
    }
    rig_frame(rig);
    EXPECT_HOLDERS(absent, NOBODY);
    for (size_t i = 0; i < CLAUSES; i++)
        cr_assert_eq(holders_of(actors[i]), i ? ANN : BOTH, "clause %zu", i);
}

Test(rules, the_owners_relevancy_comes_before_only_to_owner_and_before_a_parent)
{
    throng_actor near = game_spawn(rig, plain, 1, 0), far = game_spawn(rig, plain, FAR, 0);
    throng_actor shown = spawn_linked(personal, THRONG_TRAIT_OWNER_ACTOR, near);
    throng_actor withheld = spawn_linked(plain, THRONG_TRAIT_OWNER_ACTOR, far);
    give_trait(withheld, THRONG_TRAIT_PARENT, near);
    game_move(rig, withheld, 1, 0);
    give_trait(shown, THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
    give_trait(withheld, THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
    rig_frame(rig);
    EXPECT_HOLDERS(shown, BOTH);
    EXPECT_HOLDERS(withheld, NOBODY);
}

Test(rules, the_owners_relevancy_takes_both_the_switch_and_an_owner_actor)
{
    throng_actor unswitched =
        spawn_linked(plain, THRONG_TRAIT_OWNER_ACTOR, game_spawn(rig, plain, 1, 0));
    throng_actor unlinked = game_spawn(rig, plain, 1, 0);
    give_trait(unlinked, THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
    rig_frame(rig);
    EXPECT_HOLDERS(unswitched, NOBODY);
    EXPECT_HOLDERS(unlinked, BOTH);
}

Test(rules, only_to_owner_comes_before_a_parent_and_a_parent_before_hidden)
{
    throng_actor parent = game_spawn(rig, plain, 1, 0);
    throng_actor secret = spawn_linked(personal, THRONG_TRAIT_PARENT, parent);
    throng_actor hidden = spawn_linked(plain, THRONG_TRAIT_PARENT, parent);
    give_trait(hidden, THRONG_TRAIT_HIDDEN, true);
    struct throng_property_spec score = {"score", .type = THRONG_TYPE_UINT8};
    throng_actor placeless = throng_server_spawn(
        rig->server,
        game_class(rig, (struct throng_class_spec){.properties = &score, .property_count = 1}),
        THRONG_NO_CLIENT);
    give_trait(placeless, THRONG_TRAIT_PARENT, parent);
    rig_frame(rig);
    EXPECT_HOLDERS(secret, NOBODY);
    EXPECT_HOLDERS(hidden, BOTH);
    EXPECT_HOLDERS(placeless, BOTH);
}

Test(rules, an_actor_overrides_its_cull_distance_either_way_and_zero_restores_it)
{
    const uint64_t distances[] = {1, 20, 149, 151, 5000};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        double distance = (double)distances[i];
        throng_actor inside = game_spawn(rig, plain, distance - 0.1, 0);
        throng_actor outside = game_spawn(rig, plain, 0, -distance - 0.1);
        give_trait(inside, THRONG_TRAIT_CULL_DISTANCE, distances[i]);
        give_trait(outside, THRONG_TRAIT_CULL_DISTANCE, distances[i]);
        game_frames(rig, REST_FRAMES);
        EXPECT_HOLDERS(inside, BOTH);
        EXPECT_HOLDERS(outside, NOBODY);

        give_trait(inside, THRONG_TRAIT_CULL_DISTANCE, 0);
        give_trait(outside, THRONG_TRAIT_CULL_DISTANCE, 0);
        game_frames(rig, 4 * 30);
        EXPECT_HOLDERS(inside, BOTH);
        game_frames(rig, 2 * 30);
        EXPECT_HOLDERS(inside, distance < 150 ? BOTH : NOBODY);
        EXPECT_HOLDERS(outside, distance < 150 ? BOTH : NOBODY);
    }
}

Test(rules, lingering_ends_as_soon_as_another_rule_decides)
{
    throng_actor hidden = game_spawn(rig, plain, 149, 0), lent = game_spawn(rig, plain, 149, 0);
    rig_frame(rig);
    game_move(rig, hidden, 151, 0);
    game_move(rig, lent, 151, 0);
    game_frames(rig, 10);
    give_trait(hidden, THRONG_TRAIT_HIDDEN, true);
    give_to(lent, ann);
    rig_frame(rig);
    EXPECT_HOLDERS(hidden, NOBODY);

    game_frames(rig, 10);
    give_trait(hidden, THRONG_TRAIT_HIDDEN, false);
    give_to(lent, NULL);
    rig_frame(rig);
    EXPECT_HOLDERS(hidden, NOBODY);
    EXPECT_HOLDERS(lent, BOB);
}

Test(rules, distance_is_from_the_current_location_whoever_is_sent_that)
{
    const enum throng_condition conditions[] = {
        THRONG_CONDITION_OWNER_ONLY, THRONG_CONDITION_INITIAL_ONLY, THRONG_CONDITION_NEVER};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        struct throng_property_spec position = {
            "position", THRONG_TYPE_VEC3, .condition = conditions[i], .role = THRONG_ROLE_LOCATION};
        struct throng_class_spec spec = {.properties = &position, .property_count = 1};
        throng_actor actor = game_spawn(rig, game_class(rig, spec), FAR, 0);
        game_frames(rig, REST_FRAMES);
        EXPECT_HOLDERS(actor, NOBODY);
        game_move(rig, actor, 1, 0);
        rig_frame(rig);
        EXPECT_HOLDERS(actor, BOTH);
    }
}
