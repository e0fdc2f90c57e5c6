/* What a simulation sends of a collection. */
#include "tests/unit/feed/gun.h"

static throng_actor gun;

static void start(void)
{
    gun_start();
    gun = gun_spawn();
    commit(game);
}

TestSuite(items, .init = start, .fini = rig_stop);

static enum throng_status load(uint64_t slot, uint64_t rounds)
{
    return throng_server_set_item(server, gun, SLOTS, throng_uint(slot), throng_uint(rounds));
}

static enum throng_status unload(uint64_t slot)
{
    return throng_server_remove_item(server, gun, SLOTS, throng_uint(slot));
}

static enum throng_status add_mark(uint64_t mark)
{
    return throng_server_set_item(server, gun, MARKS, throng_uint(mark),
                                  throng_value_of_kind(THRONG_KIND_NONE));
}

static void fill(void)
{
    for (uint64_t slot = 1; slot <= 3; slot++)
        assert_ok(load(slot, 10 * slot));
}

Test(items, read_back_as_last_written)
{
    struct throng_item item;
    cr_assert(!throng_server_find_item(server, gun, SLOTS, throng_uint(2), &item));
    fill();
    assert_ok(load(2, 21));
    assert_ok(unload(1));
    cr_assert_eq(throng_server_item_count(server, gun, SLOTS), 2);
    cr_assert(throng_server_find_item(server, gun, SLOTS, throng_int(2), &item));
    cr_assert(item.key.as.natural == 2 && item.value.as.natural == 21);
    cr_assert(!throng_server_find_item(server, gun, SLOTS, throng_uint(1), &item));
    cr_assert_eq(throng_server_get(server, gun, SLOTS).kind, THRONG_KIND_NONE);
}

Test(items, go_once_each_in_the_order_of_their_last_edits)
{
    fill();
    assert_ok(load(1, 11));
    assert_commits("item 0 3 set 2 20; item 0 3 set 3 30; item 0 3 set 1 11;");
}

Test(items, removes_go_first_so_that_the_count_never_passes_the_limit)
{
    fill();
    commit(game);
    stall();
    assert_ok(unload(1));
    assert_ok(load(4, 40));
    assert_ok(throng_server_commit(server));
    assert_ok(unload(2));
    assert_ok(load(5, 50));
    assert_commits("item 0 3 remove 1; item 0 3 remove 2; item 0 3 set 4 40; item 0 3 set 5 50;");
}

Test(items, a_collection_that_is_built_anew_sends_only_its_differences)
{
    fill();
    commit(game);
    assert_ok(throng_server_clear_items(server, gun, SLOTS));
    fill();
    assert_ok(load(2, 21));
    assert_commits("item 0 3 set 2 21;");

    assert_ok(throng_server_clear_items(server, gun, SLOTS));
    assert_ok(load(9, 90));
    assert_commits("item 0 3 clear; item 0 3 set 9 90;");
}

Test(items, a_bad_edit_is_refused_with_its_cause_and_leaves_nothing)
{
    fill();
    commit(game);
    struct throng_value one = throng_uint(1);
    assert_refused(load(4, 40), THRONG_LIMIT, "slots holds at most 3 items");
    assert_refused(load(256, 1), THRONG_INVALID, "slots takes 0 to 255, not 256");
    assert_refused(load(1, 300), THRONG_INVALID, "not 300");
    assert_refused(unload(256), THRONG_INVALID, "not 256");
    assert_refused(throng_server_set_item(server, gun, MARKS, one, one), THRONG_INVALID,
                   "marks is a set");
    assert_refused(throng_server_set(server, gun, SLOTS, one), THRONG_INVALID, "is a collection");
    assert_refused(throng_server_clear_items(server, gun, AMMO), THRONG_INVALID,
                   "ammo is not a collection");
    assert_refused(throng_server_clear_items(server, gun, 5), THRONG_NOT_FOUND, "number 5");
    assert_ok(unload(9));
    assert_ok(load(1, 10));
    assert_commits("");
}

Test(items, the_initial_ones_stay_those_of_the_commit_that_spawned)
{
    stall();
    gun = gun_spawn();
    assert_ok(add_mark(1));
    assert_ok(add_mark(2));
    assert_ok(throng_server_set(server, gun, SERIAL, throng_uint(8)));
    assert_ok(throng_server_commit(server));
    assert_ok(throng_server_remove_item(server, gun, MARKS, throng_uint(1)));
    assert_commits("spawn 1; item 1 4 set 1; item 1 4 set 2; write 1 0=8 1=0; fix 1; write 1 0=8; "
                   "item 1 4 remove 1;");
}

Test(items, none_is_an_initial_value_too)
{
    stall();
    gun = gun_spawn();
    assert_ok(throng_server_commit(server));
    assert_ok(add_mark(1));
    assert_commits("spawn 1; write 1 0=0 1=0; fix 1; item 1 4 set 1;");
}

Test(items, a_full_collection_can_be_replaced_in_every_stage_at_once)
{
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT32};
    static const struct throng_property_spec set = {"set", THRONG_TYPE_COLLECTION, .key = &key,
                                                    .max_count = MAX_ITEMS};
    struct throng_class_spec spec = {"/Crowd", .properties = &set, .property_count = 1};
    throng_actor crowd = throng_server_spawn(server, throng_server_add_class(server, &spec), 7);
    settle(game);
    for (uint64_t next = 0, round = 0; round < 6; round++) {
        assert_ok(throng_server_commit(server));
        assert_ok(throng_server_clear_items(server, crowd, 0));
        while (throng_server_set_item(server, crowd, 0, throng_uint(next),
                                      throng_value_of_kind(THRONG_KIND_NONE)) == THRONG_OK)
            next++;
        cr_assert_eq(next, (round + 1) * MAX_ITEMS);
        cr_assert(throng_server_find_item(server, crowd, 0, throng_uint(next - 1), NULL));
        if (round == 1)
            settle(game);
    }
    size_t item_bytes = 17 + 4, clear_bytes = 17;
    cr_assert_eq(commit(game), clear_bytes + MAX_ITEMS * item_bytes);
}
