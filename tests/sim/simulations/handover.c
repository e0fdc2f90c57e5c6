/* Actors pass between simulations whose feeds work. */
#include <throng/server.h>

#include "tests/sim/simulations/troupe.h"

TestSuite(handover, .init = troupe_start, .fini = troupe_stop);

static void expect_no_despawn(void)
{
    cr_assert_eq(player_count_events(ann, DESPAWNED) + player_count_events(bob, DESPAWNED), 0);
}

static uint64_t hero_of_ann(struct sim *sim)
{
    uint64_t guid = sim_guid(sim, sim_spawn(sim, 7));
    TROUPE_AWAIT(seen_by(ann, guid, HEALTH) == 0 && seen_by(bob, guid, HEALTH) == 0);
    return guid;
}

static bool has_setting(const struct sim *sim, enum throng_setting_kind kind, uint64_t client_id,
                        throng_actor hidden)
{
    struct throng_setting setting = {kind, .client_id = client_id, .actor = hidden};
    setting.which = kind == THRONG_SETTING_CLIENT_TRAIT ? THRONG_CLIENT_TRAIT_GROUPS : 0;
    return throng_server_find_setting(sim->server, &setting);
}

Test(handover, all_of_an_actor_arrives_and_clients_see_nothing)
{
    struct throng_server *east = EAST->server, *west = WEST->server;
    throng_actor hero = sim_spawn(EAST, 7), shield = sim_spawn_within(EAST, hero);
    throng_actor home = sim_spawn(EAST, THRONG_NO_CLIENT);
    SIM_OK(EAST, throng_server_set(east, hero, BIRTHPLACE, throng_uint(1)));
    SIM_OK(EAST, throng_server_set(east, hero, SKIN, throng_string("/Skins/Oak")));
    SIM_OK(EAST, throng_server_set(east, hero, TARGET, throng_reference(shield)));
    SIM_OK(EAST, throng_server_set(east, shield, TARGET, throng_reference(home)));
    SIM_OK(EAST, throng_server_set_item(east, hero, BAG, throng_uint(1), throng_uint(10)));
    SIM_OK(EAST, throng_server_set_trait(east, hero, THRONG_TRAIT_PARENT, throng_reference(home)));
    SIM_OK(EAST, throng_server_hide(east, hero, 8, true));
    SIM_OK(EAST, throng_server_view_actor(east, 7, hero));
    SIM_OK(EAST,
           throng_server_set_client_trait(east, 7, THRONG_CLIENT_TRAIT_GROUPS, throng_uint(2)));
    uint64_t guid = sim_guid(EAST, hero), shield_guid = sim_guid(EAST, shield);
    TROUPE_AWAIT(seen_by(ann, shield_guid, HEALTH) == 0);
    troupe_frames(SECOND);
    uint32_t events = ann->event_count + bob->event_count;

    sim_set(EAST, guid, BIRTHPLACE, throng_uint(2));
    sim_hand(EAST, guid, "west");
    troupe_frames(SECOND);
    cr_assert(WEST->received == 2 && strcmp(WEST->from, "east") == 0);
    cr_assert(holder_of(guid) == WEST && holder_of(shield_guid) == WEST);
    cr_assert_eq(ann->event_count + bob->event_count, events);
    cr_assert(throng_server_stats(east).handed_over == 1 &&
              throng_server_stats(west).received == 1);

    throng_actor theirs = throng_server_find(west, guid);
    struct throng_item item;
    cr_assert_eq(throng_server_owner(west, theirs), 7);
    cr_assert_eq(throng_server_outer(west, throng_server_find(west, shield_guid)), theirs);
    cr_assert_eq(sim_get(WEST, guid, BIRTHPLACE), 2);
    cr_assert_eq(sim_get(WEST, guid, TARGET), throng_server_find(west, shield_guid));
    cr_assert_eq(sim_get(WEST, shield_guid, TARGET), sim_guid(EAST, home));
    cr_assert_str_eq(throng_server_asset_path(west, sim_get(WEST, guid, SKIN)), "/Skins/Oak");
    cr_assert(throng_server_find_item(west, theirs, BAG, throng_uint(1), &item));
    cr_assert_eq(item.value.as.natural, 10);
    cr_assert_eq(throng_server_trait(west, theirs, THRONG_TRAIT_PARENT).as.actor,
                 sim_guid(EAST, home));
    for (enum throng_setting_kind kind = 0; kind <= THRONG_SETTING_HIDING; kind++) {
        uint64_t client_id = kind == THRONG_SETTING_HIDING ? 8 : 7;
        cr_assert(has_setting(WEST, kind, client_id, theirs), "kind %d", kind);
        cr_assert(!has_setting(EAST, kind, client_id, hero), "kind %d", kind);
    }

    SIM_OK(WEST, throng_server_hide(west, theirs, 8, false));
    sim_hand(WEST, guid, "east");
    TROUPE_AWAIT(seen_by(bob, guid, BIRTHPLACE) == 1);
    cr_assert(throng_server_find(east, guid) == hero && throng_server_outer(east, shield) == hero);
    cr_assert(!has_setting(EAST, THRONG_SETTING_HIDING, 8, hero));
    expect_no_despawn();
}

Test(handover, the_givers_handle_names_the_actor_until_it_ends)
{
    struct throng_server *east = EAST->server;
    throng_actor hero = sim_spawn(EAST, 7), fan = sim_spawn(EAST, 8);
    uint64_t guid = sim_guid(EAST, hero), fan_guid = sim_guid(EAST, fan);
    SIM_OK(EAST, throng_server_watch(east, 0, throng_whole_space(0)));
    sim_hand(EAST, guid, "west");
    troupe_frames(1);
    sim_set(WEST, guid, HEALTH, throng_uint(4));
    sim_set(EAST, fan_guid, TARGET, throng_reference(hero));
    SIM_OK(EAST, throng_server_view_actor(east, 8, hero));
    SIM_OK(EAST, throng_server_set_trait(east, fan, THRONG_TRAIT_PARENT, throng_reference(hero)));
    TROUPE_AWAIT(seen_by(bob, fan_guid, TARGET) == guid);
    TROUPE_AWAIT(throng_server_get(east, hero, HEALTH).as.natural == 4);
    struct actor_info info;
    cr_assert(world_find_actor(rig->world, fan_guid, &info) && info.parent == guid);
    cr_assert(throng_server_guid(east, hero) == guid && !throng_server_find(east, guid));

    SIM_OK(WEST, throng_server_destroy_actor(WEST->server, throng_server_find(WEST->server, guid)));
    troupe_frames(1);
    cr_assert(!throng_server_guid(east, hero) && !EAST->lost);
    cr_assert(sim_guid(EAST, sim_spawn(EAST, 7)));
}

Test(handover, a_bound_struct_is_read_at_the_call_and_not_after)
{
    struct body {
        uint32_t health;
    } ours = {5}, theirs = {0};
    const struct throng_member member = {THRONG_MEMBER(struct body, health, THRONG_C_UINT)};
    const struct throng_binding *bindings[2];
    for (int i = 0; i < 2; i++)
        bindings[i] = throng_server_add_binding(
            sims[i].server, throng_server_find_class(sims[i].server, PAWN), &member, 1);
    throng_actor hero = sim_spawn(EAST, 7);
    SIM_OK(EAST, throng_server_bind(EAST->server, hero, bindings[0], &ours));
    uint64_t guid = sim_guid(EAST, hero);
    ours.health = 6;
    sim_hand(EAST, guid, "west");
    ours.health = 99;
    troupe_frames(1);
    SIM_OK(WEST, throng_server_rebind(WEST->server, throng_server_find(WEST->server, guid),
                                      bindings[1], &theirs));
    cr_assert_eq(theirs.health++, 6);
    sim_hand(WEST, guid, "east");
    troupe_frames(3);
    cr_assert_eq(sim_get(EAST, guid, HEALTH), 7);
}

Test(handover, an_actor_can_leave_with_the_commit_that_spawns_it)
{
    throng_actor hero = sim_spawn(EAST, 7);
    sim_spawn_within(EAST, hero);
    SIM_OK(EAST, throng_server_hand_over(EAST->server, hero, "west"));
    sim_commit(EAST);
    sim_carry(WEST);
    cr_assert(WEST->received == 2 && holder_of(sim_guid(EAST, hero)) == WEST);
}

Test(handover, an_unknown_name_sends_it_back_with_its_calls)
{
    uint64_t guid = hero_of_ann(EAST);
    sim_hand(EAST, guid, "nowhere");
    call_hero(ann, guid, 1);
    rig_run_ms(rig, 2000);
    cr_assert_eq(EAST->calls, 0);
    sim_commit(EAST);
    cr_assert(holder_of(guid) == EAST && strcmp(EAST->from, "east") == 0);
    cr_assert_eq(sim_get(EAST, guid, HEALTH), 1);
}

Test(handover, calls_that_the_giver_has_not_run_move_in_order)
{
    uint64_t guid = hero_of_ann(EAST), other = hero_of_ann(EAST);
    call_hero(ann, guid, 1);
    rig_run_ms(rig, 2000);
    sim_hand(EAST, guid, "west");
    call_hero(ann, guid, 2); /* the giver is told of this one, and consumes the next */
    call_hero(ann, other, 1);
    rig_run_ms(rig, 2000);
    EAST->is_deaf = WEST->is_deaf = true;
    call_hero(ann, guid, 3); /* on its way to the giver */
    rig_run_ms(rig, 2000);
    sim_commit(EAST);
    call_hero(ann, guid, 4); /* in transit */
    rig_run_ms(rig, 2000);
    sim_mend(EAST);
    sim_mend(WEST);
    cr_assert(EAST->calls == 2 && WEST->calls == 3);
    cr_assert_eq(WEST->about, throng_server_find(WEST->server, guid));
    TROUPE_AWAIT(seen_by(ann, guid, HEALTH) == 4);
    cr_assert_eq(world_status(rig->world).calls_kept, 0);
}

Test(handover, an_actor_changes_hands_in_every_commit_with_calls_both_ways)
{
    enum {
        ROUNDS = 60
    };
    uint64_t guid = hero_of_ann(EAST);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        struct sim *holder = &sims[(round + 1) % 2];
        struct throng_value args[ARGUMENTS];
        call_arguments((struct call){.number = round}, args);
        SIM_OK(holder, throng_server_call(holder->server, throng_server_find(holder->server, guid),
                                          OWNER_RELIABLE, args, ARGUMENTS));
        call_hero(ann, guid, round);
        sim_hand(holder, guid, sims[round % 2].name);
        rig_run_ms(rig, 15);
        sim_commit(holder);
        rig_run_ms(rig, 15);
    }
    TROUPE_AWAIT(seen_by(bob, guid, HEALTH) == ROUNDS && record_of(ann)->count == ROUNDS);
    expect_calls(record_of(ann), 1, ROUNDS);
    cr_assert(EAST->calls && WEST->calls && EAST->calls + WEST->calls == ROUNDS);
    expect_no_despawn();
}

static void expect_input_at(unsigned expected)
{
    troupe_frames(SECOND);
    EAST->inputs = WEST->inputs = NORTH->inputs = 0;
    cr_assert_eq(throng_client_input(ann->client, "x", 1, NULL), THRONG_OK);
    troupe_frames(SECOND);
    cr_assert_eq(EAST->inputs | WEST->inputs << 1 | NORTH->inputs << 2, expected);
}

Test(handover, inputs_go_to_the_simulation_that_has_the_player)
{
    ann->up.loss = 0;
    expect_input_at(1 | 2 | 4);
    uint64_t first = hero_of_ann(EAST), second = hero_of_ann(WEST);
    expect_input_at(1);
    SIM_OK(EAST, throng_server_view_actor(EAST->server, 7, second));
    expect_input_at(2);
    sim_hand(WEST, second, "north");
    expect_input_at(4);
    SIM_OK(WEST, throng_server_view_actor(WEST->server, 7, sim_spawn(WEST, 8)));
    expect_input_at(1);
    cr_assert_eq(holder_of(first), EAST);
}
