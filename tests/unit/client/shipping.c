/* What a shipped game relies on: its log, its allocator, other versions, and errors for misuse. */
#include <stdio.h>

#include "protocol/link/dialer.h"
#include "sdk/client/outbox.h"
#include "tests/unit/client/fixture.h"

#define assert_mentions(text, part) cr_assert(strstr(text, part), "no '%s'", part)

TestSuite(shipping, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static void replace_client(const void *options, struct throng_abi abi, struct throng_error *error)
{
    throng_client_destroy(client);
    client = throng_client_create_sized(peer.token_bytes, THRONG_TOKEN_BYTES, options, abi, error);
}

Test(shipping, the_log_tells_of_each_address_the_connection_and_its_end)
{
    take();
    give(peer_write(&peer, NETCODE_DENIED, NULL, 0));
    cr_assert_str_eq(logged_lines(),
                     "WARNING 192.0.2.1:1 did not take the client: trying [2001:db8::1]:2; ");
    shake_hands();
    deliver();
    assert_mentions(logged_lines(), "INFO connected to [2001:db8::1]:2, world ");
    deliver();
    now_us += (uint64_t)PEER_TIMEOUT_S * US_PER_S;
    take();
    cr_assert_str_eq(logged_lines(),
                     "ERROR the connection to [2001:db8::1]:2 has ended: timed_out; ");
}

Test(shipping, the_log_names_the_causes_of_getting_no_answer)
{
    for (int address = 0; address < 3; address++, now_us += (uint64_t)PEER_TIMEOUT_S * US_PER_S)
        take();
    assert_mentions(logged_lines(), "no_answer: the appliance cannot be reached, or the token");
}

Test(shipping, a_client_or_a_socket_without_memory_is_an_error)
{
    struct throng_error error;
    struct throng_client_options options = {.allocator = heap_allocator};
    fail_allocation(0);
    cr_assert_null(throng_socket_open(client, &error));
    cr_assert_eq(error.status, THRONG_NO_MEMORY);
    fail_allocation(0);
    replace_client(&options, throng_client_abi(), &error);
    cr_assert(!client && stop_failing());
    cr_assert_str_eq(throng_status_name(error.status), "no_memory");
}

Test(shipping, what_a_game_sends_survives_each_allocation_failing)
{
    fixture_connect();
    struct throng_error error;
    heap_forbid_libc(true);
    fail_allocation(0);
    cr_assert_eq(throng_client_input(client, "go", 2, &error), THRONG_NO_MEMORY);
    cr_assert_eq(throng_client_input(client, "go", 2, &error), THRONG_OK);
    heap_forbid_libc(false);
}

/* Other versions ------------------------------------------------------------------------------ */

static void count_call(void *user)
{
    ++*(int *)user;
}

Test(shipping, a_game_from_before_most_options_and_callbacks_works)
{
    int calls = 0;
    struct {
        void (*connected)(void *user);
        void *user;
    } old = {count_call, &calls};
    replace_client(&old, (struct throng_abi){THRONG_SPEC_VERSION, sizeof old, sizeof(void *)},
                   NULL);
    shake_hands();
    add_class_part(PLAYER_GUID, player, 0);
    add_frame(1);
    struct actor actor = actor_make(2, SECTIONS_OF_OWNER);
    add_open(0, &actor);
    deliver();
    cr_assert(calls == 1 && throng_client_replica_count(client) == 1);
}

Test(shipping, a_newer_game_works_until_it_uses_what_the_library_lacks)
{
    int calls = 0;
    struct newer {
        struct throng_client_callbacks callbacks;
        void (*new_callback)(void *user);
        void *user;
        char others[sizeof(struct throng_client_options) - sizeof(struct throng_client_callbacks) -
                    sizeof(void *)];
        uint64_t new_option;
    } options = {.callbacks.connected = count_call, .user = &calls};
    struct throng_abi abi = {THRONG_SPEC_VERSION, sizeof options, offsetof(struct newer, user)};
    replace_client(&options, abi, NULL);
    shake_hands();
    deliver();
    cr_assert_eq(calls, 1);

    struct throng_error error;
    replace_client(&(struct newer){.new_callback = count_call}, abi, &error);
    assert_mentions(error.message, "sets a callback that is newer than this library");
    replace_client(&(struct newer){.new_option = bit_at(63)}, abi, &error);
    assert_mentions(error.message, "sets an option that is newer than this library");
    assert_mentions(error.message, throng_version());
    abi.spec_version++;
    replace_client(NULL, abi, &error);
    cr_assert(!client && error.status == THRONG_CONFLICT);
    assert_mentions(error.message, "version 2 of the specs");
}

Test(shipping, statistics_fill_just_the_room_that_a_game_has)
{
    take();
    struct {
        struct throng_client_stats stats;
        uint64_t later;
    } room;
    memset(&room, 0xff, sizeof room);
    throng_client_stats_sized(client, &room.stats, offsetof(struct throng_client_stats, records));
    cr_assert(room.stats.packets_sent == 1 && room.stats.records == UINT64_MAX);
    throng_client_stats_sized(client, &room.stats, sizeof room);
    cr_assert(room.stats.records == 0 && room.later == 0);
}

/* A later field must not land in what an older game leaves as padding. */
static_assert(offsetof(struct throng_client_options, callbacks) == 0 &&
                  offsetof(struct throng_client_options, logger) + sizeof(struct throng_logger) ==
                      sizeof(struct throng_client_options),
              "options begin with their callbacks, and end without padding");

Test(shipping, the_structs_that_lie_in_arrays_are_those_of_the_spec_version)
{
    char sizes[100];
    snprintf(sizes, sizeof sizes, "%d: %zu %zu %zu %zu %zu %zu %zu", THRONG_SPEC_VERSION,
             sizeof(struct throng_error), sizeof(struct throng_value),
             sizeof(struct throng_property_spec), sizeof(struct throng_rpc_spec),
             sizeof(struct throng_class_spec), sizeof(struct throng_placement),
             sizeof(struct throng_level_spec));
    cr_assert_str_eq(sizes, "1: 324 40 104 32 176 32 24", "%s: raise THRONG_SPEC_VERSION", sizes);
}

/* Misuse -------------------------------------------------------------------------------------- */

Test(shipping, null_is_an_error_or_answers_as_nothing)
{
    struct throng_error error;
    uint8_t out[THRONG_MAX_DATAGRAM_BYTES];
    cr_assert_eq(throng_client_input(NULL, "", 0, &error), THRONG_INVALID);
    cr_assert_str_eq(error.message, "this call needs a client, not NULL");
    cr_assert_eq(throng_client_call(NULL, NULL, 0, NULL, 0, NULL), THRONG_INVALID);
    cr_assert_eq(throng_client_load_level(NULL, NULL, NULL), THRONG_INVALID);
    cr_assert_eq(throng_client_receive(client, NULL, 1, 0), THRONG_INVALID);
    cr_assert_eq(throng_socket_poll(NULL, 0, NULL), THRONG_INVALID);
    cr_assert_eq(throng_class_bind(player, NULL, 1, NULL, NULL), THRONG_INVALID);
    cr_assert(!throng_client_send(NULL, out, 0) && !throng_client_send(client, NULL, 0));
    cr_assert_eq(throng_client_state(NULL), THRONG_CLIENT_DISCONNECTED);
    cr_assert_eq(throng_replica_get(throng_client_find(NULL, 1), 0).kind, THRONG_KIND_NONE);
    cr_assert_eq(throng_class_find_property(throng_replica_class(NULL), "name"), -1);
    cr_assert(throng_socket_fd(NULL) == -1 && throng_socket_wait_ms(NULL) == -1);
    fixture_connect();
    cr_assert_eq(throng_client_input(client, NULL, 1, NULL), THRONG_INVALID);
}

static void misbehave(void *user, enum throng_disconnect_reason reason)
{
    (void)reason;
    struct throng_socket **udp = user;
    struct throng_error error;
    cr_assert_eq(throng_socket_poll(*udp, 0, &error), THRONG_INVALID);
    cr_assert_str_eq(error.message, "a callback cannot poll its socket");
    cr_assert_eq(throng_socket_close(*udp), THRONG_INVALID);
    cr_assert_eq(throng_client_receive(client, "", 1, 0), THRONG_INVALID);
    cr_assert_eq(throng_client_destroy(client), THRONG_INVALID);
}

/* It ends before its first datagram is due, so nothing is sent. */
Test(shipping, reentry_and_a_wrong_order_are_refused_and_logged)
{
    struct throng_socket *udp;
    struct throng_client_options options = {
        .callbacks.disconnected = misbehave, .user = &udp, .logger = test_logger};
    peer_init(&peer, PEER_TIMEOUT_S, (const char *[]){"127.0.0.1:1", NULL});
    replace_client(&options, throng_client_abi(), NULL);
    udp = throng_socket_open(client, NULL);
    cr_assert(udp && !throng_socket_open(client, NULL));
    cr_assert_eq(throng_client_destroy(client), THRONG_INVALID);
    assert_mentions(logged_lines(), "ERROR close a client's socket before");
    cr_assert_eq(throng_socket_close(udp), THRONG_OK);
    assert_mentions(logged_lines(), "ERROR a callback cannot destroy its client");
}

/* Timers -------------------------------------------------------------------------------------- */

static void expect_datagram_just_when_due(uint64_t wait_us)
{
    cr_assert_eq(throng_client_due_us(client), now_us + wait_us);
    now_us += wait_us - 1;
    cr_assert_eq(take().size, 0);
    now_us++;
    cr_assert_neq(take().size, 0);
}

Test(shipping, a_client_says_when_it_is_next_due)
{
    cr_assert_leq(throng_client_due_us(client), now_us);
    take();
    expect_datagram_just_when_due(DIALER_RETRY_US);
    fixture_connect();
    take();
    expect_datagram_just_when_due(KEEP_ALIVE_US);
    cr_assert_eq(throng_client_input(client, "go", 2, NULL), THRONG_OK);
    cr_assert_leq(throng_client_due_us(client), now_us);
    take();
    expect_datagram_just_when_due(INPUT_REPEAT_US);
    throng_client_disconnect(client);
    cr_assert_leq(throng_client_due_us(client), now_us);
    expect_goodbyes(THRONG_DISCONNECT_LEFT);
    cr_assert_eq(throng_client_due_us(client), UINT64_MAX);
}
