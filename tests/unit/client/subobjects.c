/* Subobjects, which are seen only while their actor is. */
#include "tests/unit/client/crate.h"

TestSuite(subobjects, .init = crate_start, .fini = crate_stop);

static void expect_outer(void)
{
    const struct throng_replica *outer = throng_replica_outer(subject);
    cr_assert_eq(outer ? throng_replica_guid(outer) : 0, throng_replica_guid(subject) == 6 ? 4 : 0);
}

Test(subobjects, one_starts_after_its_actor_and_ends_before_it_in_any_order)
{
    in_callback = expect_outer;
    for (int order = 0; order < 2; order++) {
        struct crate both[] = {{.guid = 4}, {.guid = 6, .outer = 4}};
        add_crate_of(&both[order]);
        add_crate_of(&both[!order]);
        expect_next("spawn 4; spawn 6; ");
        add_leave(both[order].guid);
        add_leave(both[!order].guid);
        expect_next("despawn 6 irrelevant; despawn 4 irrelevant; ");
    }
}

Test(subobjects, one_that_comes_first_waits_with_its_state_and_its_reliable_calls)
{
    add_crate(8, .crew = {6});
    add_crate_hit(&(struct crate){.guid = 6, .outer = 4}, 1);
    add_spark(6, 11, 6, 2);
    expect_next("spawn 8; ");
    add_crate(6, .outer = 4, .weight = 9);
    add_stock(6, 0, 1, 10);
    expect_next("");
    cr_assert(!throng_client_find(client, 6) && throng_client_replica_count(client) == 2);
    cr_assert_eq(throng_client_next(client, replica_of(2)), replica_of(8));
    add_crate(4);
    add_crate_hit(&(struct crate){.guid = 6, .outer = 4, .weight = 9}, 3);
    expect_next("spawn 4; spawn 6; stock 6 +1=10; hit 6 1; hit 6 3; find 8 crew 6; ");
    cr_assert_eq(weight_of(replica_of(6)), 9);
}

Test(subobjects, one_that_outlasts_its_actor_returns_with_it_and_can_be_kept_meanwhile)
{
    add_crate(4);
    add_crate(6, .outer = 4, .weight = 1);
    add_stock(6, 0, 1, 10);
    expect_next("spawn 4; spawn 6; stock 6 +1=10; ");
    struct throng_replica *kept = replica_of(6);
    throng_replica_keep(kept);
    add_leave(4);
    expect_next("despawn 6 irrelevant; despawn 4 irrelevant; ");
    add_crate(6, .outer = 4, .weight = 2);
    add_stock(6, 1, 2, 20);
    expect_next("");
    add_crate(4);
    expect_next("spawn 4; spawn 6; stock 6 +1=10; stock 6 +2=20; ");
    cr_assert(weight_of(kept) == 1 && weight_of(replica_of(6)) == 2 && !throng_replica_outer(kept));
    cr_assert_str_eq(items_of(kept, STOCK), "1=10 ");

    add_leave(4);
    add_crate(4, .slot = 9);
    expect_next("despawn 6 irrelevant; despawn 4 irrelevant; spawn 4; spawn 6; stock 6 +1=10; "
                "stock 6 +2=20; ");
    cr_assert_eq(throng_replica_outer(replica_of(6)), replica_of(4));
}

Test(subobjects, one_is_torn_off_with_its_actor)
{
    add_crate(6, .outer = 4);
    add_tear_off(&(struct crate){.guid = 4});
    expect_next("spawn 4; spawn 6; ");
    add_end(4);
    expect_next("despawn 6 torn_off; despawn 4 torn_off; ");
    add_end(6);
    expect_next("");
}

Test(subobjects, the_calls_of_one_that_ends_do_not_wait_for_an_actor_that_never_came)
{
    add_crate_hit(&(struct crate){.guid = 6, .outer = 4}, 1);
    expect_next("");
    add_end(6);
    expect_next("spawn 6; hit 6 1; despawn 6 destroyed; ");
}

Test(subobjects, they_do_not_nest)
{
    add_crate(4);
    add_crate(6, .outer = 4);
    add_crate(8, .outer = 6);
    expect_next("spawn 4; spawn 6; ");
}
