/* The bulk stream: collections, values too large for the core, and void fragments. */
#include "tests/unit/client/crate.h"

static void start(void)
{
    crate_start();
    add_crate(4, .flags = SECTIONS_OF_OWNER);
    expect_next("spawn 4; ");
}

TestSuite(bulk, .init = start, .fini = crate_stop);

Test(bulk, items_are_added_changed_and_removed_in_order_after_the_update)
{
    add_stock(4, 0, 1, 10);
    add_stock(4, MAX_ITEMS - 1, 2, 20);
    add_crate(4, .flags = SECTIONS_OF_OWNER, .weight = 1);
    expect_next("update 4 weight; stock 4 +1=10; stock 4 +2=20; ");
    cr_assert_str_eq(items_of(replica_of(4), STOCK), "1=10 2=20 ");
    add_stock(4, 0, 1, 11);
    add_item(4, STOCK, MAX_ITEMS - 1, NULL, 0);
    add_item(4, STOCK, 5, NULL, 0);
    add_stock(4, 0, 3, 30);
    expect_next("stock 4 -1=10 +1=11; stock 4 -2=20; stock 4 -1=11; stock 4 +3=30; ");
    cr_assert_str_eq(items_of(replica_of(4), STOCK), "3=30 ");
    cr_assert_eq(throng_replica_frame(replica_of(4)), 12);
}

Test(bulk, an_item_that_repeats_or_only_moves_is_no_change)
{
    add_stock(4, 0, 1, 10);
    add_stock(4, 1, 2, 20);
    add_note(4, "a");
    expect_next("update 4 note; stock 4 +1=10; stock 4 +2=20; ");
    add_stock(4, 1, 2, 20);
    add_note(4, "a");
    add_stock(4, 2, 1, 10);
    add_item(4, STOCK, 0, NULL, 0);
    expect_next("");
    add_stock(4, 1, 1, 12);
    expect_next("stock 4 -2=20; stock 4 -1=10 +1=12; ");
    cr_assert_str_eq(items_of(replica_of(4), STOCK), "1=12 ");
}

static const char *old_note;

static void expect_old_note(void)
{
    struct throng_value old = throng_replica_get_old(subject, NOTE);
    if (old_note)
        expect_text(old, old_note);
    else
        cr_assert_eq(old.kind, THRONG_KIND_NONE);
}

Test(bulk, a_plain_value_is_none_until_it_arrives_and_then_has_an_old_one)
{
    cr_assert_eq(throng_replica_get(replica_of(4), NOTE).kind, THRONG_KIND_NONE);
    in_callback = expect_old_note;
    add_item(4, NOTE, 0, NULL, 0);
    expect_next("update 4 note; ");
    old_note = "";
    add_note(4, "first");
    add_note(4, "second");
    expect_next("update 4 note; ");
    expect_text(throng_replica_get_old(replica_of(4), NOTE), "second");
    old_note = "second";
    add_crate(4, .flags = SECTIONS_OF_OWNER, .weight = 1);
    expect_next("update 4 weight; ");
    add_note(4, "third");
    add_note(4, "second");
    expect_next("");
}

Test(bulk, what_comes_with_the_spawn_is_told_after_it)
{
    add_crate(6);
    add_stock(6, 0, 1, 10);
    add_stock(6, 0, 1, 11);
    add_note(6, "early");
    expect_next("spawn 6; update 6 note; stock 6 +1=11; ");
}

Test(bulk, a_lost_section_is_emptied_but_not_a_replica_that_ends)
{
    add_guest(4, 0, 1, 90);
    add_stock(4, 0, 1, 10);
    expect_next("guests 4 +1=90; stock 4 +1=10; ");
    add_crate(4);
    expect_next("guests 4 -1=90; ");
    add_crate(4, .flags = SECTIONS_OF_OWNER);
    expect_next("");
    cr_assert_str_eq(items_of(replica_of(4), GUESTS), "");
    add_end(4);
    expect_next("despawn 4 destroyed; ");
}

Test(bulk, a_void_fragment_drops_its_whole_entry_and_no_other)
{
    static const uint8_t parts[3][2] = {{4, STOCK}, {0, 2}, {1, 10}};
    for (int lost = 0; lost <= 3; lost++) {
        for (int i = 0; i < 3; i++) {
            add_bulk_fragment(parts[i], i == lost ? 0 : 2, i == 2);
            expect_next(lost == 3 && i == 2 ? "stock 4 +1=10; " : "");
        }
    }
    cr_assert_eq(take_sent()->bulk_taken, 12);
}

Test(bulk, only_the_next_fragment_is_taken_and_every_ack_counts_them)
{
    cr_assert_eq(take_sent()->bulk_taken, -1);
    bulk_added = 1;
    add_stock(4, 1, 2, 20);
    bulk_added = 0;
    add_stock(4, 0, 1, 10);
    bulk_added = 0;
    add_stock(4, 0, 1, 11);
    expect_next("stock 4 +1=10; ");
    for (int i = 0; i < 2; i++, now_us += KEEP_ALIVE_US) {
        const struct sent *sent = take_sent();
        cr_assert(sent->bulk_taken == 1 && sent->taken == -1);
    }
}

Test(bulk, the_longest_value_shows_only_once_it_is_whole)
{
    static uint8_t bytes[16 + MAX_VALUE_BYTES];
    uint8_t *text = put_varint(put_bytes(bytes, (uint8_t[]){4, NOTE, 0}, 3), 4 + MAX_VALUE_BYTES);
    text = put_u32(text, MAX_VALUE_BYTES);
    for (size_t i = 0; i < MAX_VALUE_BYTES; i++)
        text[i] = (uint8_t)('a' + i % 23);
    size_t size = (size_t)(text - bytes) + MAX_VALUE_BYTES;
    for (size_t done = 0; done < size; done += FRAGMENT_BYTES) {
        bool ends = size - done <= FRAGMENT_BYTES;
        add_bulk_fragment(bytes + done, ends ? size - done : FRAGMENT_BYTES, ends);
        expect_next(ends ? "update 4 note; " : "");
    }
    expect_text(throng_replica_get(replica_of(4), NOTE), (const char *)text);
}

Test(bulk, only_a_collection_has_items_and_it_has_no_value)
{
    add_stock(4, 0, 1, 10);
    add_note(4, "a");
    next_packet();
    const struct throng_replica *crate = replica_of(4);
    cr_assert_eq(throng_replica_get(crate, STOCK).kind, THRONG_KIND_NONE);
    static const int others[] = {-1, WEIGHT, NOTE, GUESTS + 1};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert_str_eq(items_of(crate, others[i]), "");
    cr_assert_str_eq(items_of(replica_of(hero.guid), HEALTH), "");
    struct throng_item item;
    cr_assert(!throng_replica_find_item(crate, STOCK, throng_uint(257), &item));
    cr_assert(!throng_replica_find_item(crate, STOCK, throng_string("1"), &item));
}

Test(bulk, an_asset_is_named_once_ahead_of_the_other_callbacks)
{
    uint64_t mesh = throng_asset_guid("/Mesh");
    cr_assert_null(throng_client_asset_path(client, mesh));
    cr_assert_str_eq(throng_client_asset_path(client, 0), "");
    add_crate(6, .mesh = mesh);
    add_asset("/Mesh");
    expect_next("asset /Mesh; spawn 6; ");
    add_asset("/Mesh");
    expect_next("");
    struct throng_value value = throng_replica_get(replica_of(6), MESH);
    cr_assert_str_eq(throng_client_asset_path(client, value.as.asset), "/Mesh");
}
