/* Replicas that wait, unseen, while the game loads their class. */
#include "sdk/client/calls.h"
#include "tests/unit/client/crate.h"

static void start(void)
{
    crate_start();
    slow_path = "/Crate";
}

TestSuite(deferred, .init = start, .fini = crate_stop);

static void load(void)
{
    throng_client_class_loaded(client, slow_class);
}

Test(deferred, they_are_spawned_at_the_next_send_with_their_newest_state)
{
    add_crate(4, .crew = {2});
    add_crate(6, .cls = BARREL_GUID, .outer = 4);
    add_crate(8, .cls = BARREL_GUID, .crew = {4});
    expect_next("need /Crate; spawn 8; ");
    add_crate(4, .crew = {2}, .weight = 5);
    add_note(4, "early");
    add_crate(10);
    add_crate_hit(&(struct crate){.guid = 10}, 1);
    add_crate_hit(&(struct crate){.guid = 4}, 2);
    add_spark(4, 11, 4, 3);
    expect_next("");
    expect_on_send("");
    cr_assert_eq(throng_client_replica_count(client), 2);

    load();
    fail_allocation(0);
    expect_on_send("spawn 4; update 4 note; spawn 10; spawn 6; hit 10 1; hit 4 2; "
                   "find 4 crew 2; find 8 crew 4; ");
    cr_assert(!stop_failing());
    cr_assert_eq(weight_of(replica_of(4)), 5);
    add_crate(12);
    expect_next("spawn 12; ");
}

Test(deferred, a_packet_that_comes_before_that_send_spawns_them_too)
{
    add_crate_hit(&(struct crate){.guid = 4}, 1);
    expect_next("need /Crate; ");
    load();
    add_crate(4, .weight = 1);
    add_spark(4, 11, 4, 2);
    expect_next("spawn 4; hit 4 1; spark 4 2; ");
    expect_on_send("");
}

Test(deferred, a_class_may_load_while_it_is_asked_for)
{
    in_callback = load;
    add_crate(4);
    expect_next("need /Crate; spawn 4; ");
}

Test(deferred, one_that_ends_is_shown_only_for_its_calls)
{
    add_crate(4);
    add_crate_hit(&(struct crate){.guid = 6}, 1);
    add_crate_hit(&(struct crate){.guid = 8}, 2);
    add_crate_hit(&(struct crate){.guid = 6}, 3);
    expect_next("need /Crate; ");
    add_end(4);
    add_end(6);
    expect_next("");
    load();
    expect_on_send("spawn 8; spawn 6; hit 6 1; hit 8 2; hit 6 3; despawn 6 destroyed; ");
    cr_assert_eq(throng_client_replica_count(client), 2);
}

Test(deferred, one_that_ends_and_returns_has_its_calls_on_the_new_replica)
{
    add_crate_hit(&(struct crate){.guid = 4}, 1);
    expect_next("need /Crate; ");
    add_leave(4);
    expect_next("");
    add_crate_hit(&(struct crate){.guid = 4}, 2);
    expect_next("");
    load();
    expect_on_send("spawn 4; hit 4 1; hit 4 2; ");
}

Test(deferred, a_temporary_actor_waits_too)
{
    slow_path = "/Shell";
    add_crate(4, .cls = SHELL_GUID);
    add_crate(6, .cls = SHELL_GUID);
    expect_next("need /Shell; ");
    add_end(6);
    expect_next("");
    load();
    expect_on_send("spawn 4; despawn 4 torn_off; ");
}

Test(deferred, nothing_is_spawned_after_the_end)
{
    add_crate_hit(&(struct crate){.guid = 4}, 1);
    add_crate_hit(&(struct crate){.guid = 6}, 2);
    expect_next("need /Crate; ");
    add_end(4);
    expect_next("");
    load();
    throng_client_disconnect(client);
    expect_events("disconnected left; ");
    expect_on_send("");
}

Test(deferred, too_many_waiting_calls_end_the_connection)
{
    for (int i = 0; i < MAX_WAITING_CALLS; i++) {
        add_crate_hit(&(struct crate){.guid = 4}, 1);
        next_packet();
    }
    expect_events("need /Crate; ");
    add_crate_hit(&(struct crate){.guid = 4}, 1);
    expect_next("disconnected overflow; ");
    expect_goodbyes(THRONG_DISCONNECT_OVERFLOW);
}

Test(deferred, so_do_too_many_bytes_of_them)
{
    static uint8_t letter[1 << 16];
    put_u16(letter, sizeof letter - 2);
    slow_path = "/Game/Slow";
    struct throng_class_spec spec = soldier->spec;
    spec.path = slow_path;
    struct throng_class *slow = class_create(&spec, NULL);
    add_class_part(41, slow, 0);
    class_destroy(slow);
    deliver();
    size_t sent = 0;
    for (; throng_client_state(client) == THRONG_CLIENT_CONNECTED && sent < 100; sent++) {
        add_bytes((uint8_t[]){4, 11, 4, 41, 0, LETTER}, 6);
        begin_entry(RELIABLE_CALL, 0);
        cr_assert(buffer_append(&entry, letter, sizeof letter));
        deliver_entry(11);
    }
    expect_events("need /Game/Slow; disconnected overflow; ");
    cr_assert_eq(sent, MAX_WAITING_BYTES / sizeof letter + 1);
}
