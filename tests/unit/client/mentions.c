/* References within arrays and collections, and those that are bulk. */
#include "tests/unit/client/crate.h"

TestSuite(mentions, .init = crate_start, .fini = crate_stop);

Test(mentions, one_that_is_named_twice_comes_and_goes_once)
{
    add_crate(4, .crew = {6, 8, 6});
    expect_next("spawn 4; ");
    add_crate(6);
    expect_next("spawn 6; find 4 crew 6; ");
    add_crate(4, .crew = {8, 6});
    expect_next("update 4 crew; ");
    add_end(6);
    expect_next("despawn 6 destroyed; lose 4 crew 6; ");
    add_crate(4, .crew = {2});
    add_crate(8);
    expect_next("update 4 crew; spawn 8; find 4 crew 2; ");
    cr_assert_null(throng_replica_follow(replica_of(4), CREW));
}

Test(mentions, one_that_moves_between_items_is_no_news)
{
    add_crate(4, .flags = SECTIONS_OF_OWNER, .crew = {2});
    add_guest(4, 0, 1, 2);
    expect_next("spawn 4; guests 4 +1=2; find 4 crew 2; find 4 guests 2; ");
    add_item(4, GUESTS, 0, NULL, 0);
    add_guest(4, 1, 5, 2);
    expect_next("guests 4 -1=2; guests 4 +5=2; ");
    add_crate(4, .crew = {2});
    add_end(0);
    expect_next("guests 4 -5=2; despawn 2 destroyed; lose 4 crew 2; ");
}

Test(mentions, a_bulk_reference_can_be_followed)
{
    static const struct throng_property_spec properties[] = {
        {"filler", THRONG_TYPE_BYTES, .max_bytes = MAX_CORE_BYTES - 2},
        {"next", .type = THRONG_TYPE_ACTOR},
    };
    struct throng_class_spec spec = {
        .path = "/Full", .properties = properties, .property_count = 2};
    struct throng_class *full = class_create(&spec, NULL);
    cr_assert(throng_class_is_bulk(full, 1));
    add_class_part(41, full, 0);
    class_destroy(full);
    add_tag(MESSAGE_OPEN, 4);
    add_bytes((uint8_t[]){4, 41, SECTIONS_OF_BYSTANDER, 0, 0}, 5);
    expect_next("spawn 4; ");
    cr_assert_null(throng_replica_follow(replica_of(4), 1));
    add_item(4, 1, 0, &hero.guid, sizeof hero.guid);
    expect_next("update 4 next; find 4 next 2; ");
    cr_assert_eq(throng_replica_follow(replica_of(4), 1), replica_of(2));
    add_end(0);
    expect_next("despawn 2 destroyed; lose 4 next 2; ");
    cr_assert_null(throng_replica_follow(replica_of(4), 1));
}
