/* Temporary actors, tear-off, and replicas that the game keeps. */
#include "tests/unit/client/crate.h"

TestSuite(endings, .init = crate_start, .fini = crate_stop);

static void keep_if_gone(void)
{
    if (!throng_client_find(client, throng_replica_guid(subject)))
        throng_replica_keep(subject);
}

Test(endings, a_temporary_actor_is_shown_once_and_is_never_a_target)
{
    add_crate(6, .crew = {4});
    add_crate(4, .cls = SHELL_GUID, .weight = 7);
    in_callback = keep_if_gone;
    expect_next("spawn 6; spawn 4; despawn 4 torn_off; ");
    const struct throng_replica *shell = subject;
    cr_assert(!throng_client_find(client, 4) && throng_client_replica_count(client) == 2);
    add_crate(4, .cls = SHELL_GUID, .weight = 8);
    expect_next("");
    add_end(4);
    expect_next("");
    cr_assert_eq(weight_of(shell), 7);
}

Test(endings, a_tear_off_brings_the_last_values_and_names_the_close)
{
    add_crate(4);
    expect_next("spawn 4; ");
    add_tear_off(&(struct crate){.guid = 4, .weight = 3});
    add_tear_off(&(struct crate){.guid = 6});
    expect_next("update 4 weight; spawn 6; ");
    add_end(4);
    add_end(6);
    expect_next("despawn 4 torn_off; despawn 6 torn_off; ");
}

Test(endings, kept_replicas_stay_readable_until_they_are_released_in_any_order)
{
    struct throng_replica *kept[4];
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        add_crate(10 + i, .weight = (uint8_t)i);
        add_stock(10 + i, 0, 1, 10);
        next_packet();
        kept[i] = replica_of(10 + i);
    }
    in_callback = keep_if_gone;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        add_end(10 + i);
    next_packet();
    static const size_t order[] = {2, 3, 0}; /* the client frees the last */
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        cr_assert_eq(weight_of(kept[order[i]]), order[i]);
        cr_assert_str_eq(items_of(kept[order[i]], STOCK), "1=10 ");
        throng_replica_release(kept[order[i]]);
    }
    cr_assert_eq(weight_of(kept[1]), 1);
}

static void keep_and_release(void)
{
    throng_replica_keep(subject);
    throng_replica_release(subject);
    cr_assert_eq(weight_of(subject), 3);
}

Test(endings, one_may_be_released_within_its_despawn)
{
    add_crate(4, .weight = 3);
    expect_next("spawn 4; ");
    in_callback = keep_and_release;
    add_end(4);
    expect_next("despawn 4 destroyed; ");
}
