/* Payloads with bulk, subobjects and temporary actors that are malformed or lack memory. */
#include "tests/unit/client/crate.h"
#include "tests/unit/client/trial.h"

static void start(void)
{
    crate_start();
    add_crate(4, .flags = SECTIONS_OF_OWNER, .crew = {6});
    add_crate(6);
    add_crate(8, .flags = SECTIONS_OF_OWNER, .outer = 6);
    add_stock(4, 0, 1, 10);
    add_stock(4, 1, 2, 20);
    add_guest(4, 0, 1, 6);
    add_note(4, "old");
    add_guest(8, 0, 1, 4);
    next_packet();
    events();
}

TestSuite(bad_bulk, .init = start, .fini = crate_stop);

static void add_good_changes(void)
{
    add_stock(4, 1, 1, 11);
    add_stock(4, 70, 3, 30);
    add_note(4, "new");
    add_item(4, NOTE, 0, NULL, 0);
    add_crate(4, .crew = {10, 4});
    add_leave(6);
    add_crate(10);
    add_stock(10, 0, 5, 50);
    add_crate(12, .cls = SHELL_GUID, .crew = {4});
    add_asset("/Mesh");
    add_tag(MESSAGE_STAGE, 3);
    add_varint(7);
}

static const char good_events[] =
    "asset /Mesh; enter 7; despawn 8 irrelevant; update 4 crew note; stock 4 -2=20; "
    "stock 4 -1=10 +1=11; stock 4 +3=30; guests 4 -1=6; despawn 6 irrelevant; spawn 10; "
    "stock 10 +5=50; spawn 12; despawn 12 torn_off; find 4 crew 10; find 4 crew 4; synced; ";

static void expect_untouched(void)
{
    cr_assert_eq(throng_client_replica_count(client), 4);
    cr_assert_str_eq(items_of(replica_of(4), STOCK), "1=10 2=20 ");
    cr_assert_str_eq(items_of(replica_of(4), GUESTS), "1=6 ");
    expect_text(throng_replica_get(replica_of(4), NOTE), "old");
    cr_assert_eq(throng_replica_get(replica_of(4), CREW).as.list.count, 1);
    cr_assert_eq(throng_replica_outer(replica_of(8)), replica_of(6));
    cr_assert_eq(throng_replica_user(replica_of(8)), replica_of(8));
    cr_assert(!throng_client_is_synced(client));
}

static const struct trial trial = {add_good_changes, expect_untouched, start};

Test(bad_bulk, a_bad_entry_undoes_the_whole_payload)
{
    static const struct {
        const char *what;
        uint8_t size;
        uint8_t bytes[FRAGMENT_BYTES + 1];
    } cases[] = {
        {"an empty slot", 1, {5}},
        {"a slot that was just closed", 4, {6, STOCK, 0, 0}},
        {"past the last slot", 3, {0x80, 0x80, 2}},
        {"an unknown property", 4, {4, GUESTS + 1, 0, 0}},
        {"a core property", 5, {4, WEIGHT, 0, 1, 1}},
        {"a class without bulk", 4, {0, HEALTH, 0, 0}},
        {"a section that was just lost", 4, {4, GUESTS, 0, 0}},
        {"a cell past the last", 6, {4, STOCK, 0x80, 0x80, 1, 0}},
        {"a second cell of a plain value", 4, {4, NOTE, 1, 0}},
        {"no size", 3, {4, STOCK, 0}},
        {"an item cut short", 5, {4, STOCK, 0, 2, 1}},
        {"a key alone", 5, {4, STOCK, 0, 1, 1}},
        {"a byte too many", 7, {4, STOCK, 0, 3, 1, 1, 1}},
        {"a value out of range", 6, {4, STOCK, 0, 2, 1, 101}},
        {"a string that is not UTF-8", 9, {4, NOTE, 0, 5, 1, 0, 0, 0, 0xff}},
        {"too long a fragment", FRAGMENT_BYTES + 1, {4, NOTE, 0, 0xec, 1, 232}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_good_changes();
        add_bulk_fragment(cases[i].bytes, cases[i].size, true);
        trial_expect_refusal(&trial, cases[i].what);
    }
    add_good_changes();
    expect_next(good_events);
}

Test(bad_bulk, a_fragment_needs_a_frame)
{
    pending.size = 0;
    add_stock(4, 0, 1, 10);
    trial_expect_refusal(&trial, "no frame");
}

Test(bad_bulk, an_entry_is_bounded)
{
    static const uint8_t filler[FRAGMENT_BYTES];
    while (throng_client_state(client) == THRONG_CLIENT_CONNECTED && bulk_added < 1000) {
        add_bulk_fragment(filler, sizeof filler, false);
        next_packet();
    }
    expect_events("disconnected protocol_error; ");
    cr_assert_eq(bulk_added - 5, (MAX_ITEM_BYTES + 2048) / FRAGMENT_BYTES + 1);
}

Test(bad_bulk, seeded_garbage_is_applied_whole_or_not_at_all)
{
    trial_spoil(&trial, 7);
}

Test(bad_bulk, any_allocation_may_fail)
{
    trial_fail_allocations(&trial);
    expect_events(good_events);
}
