/* Each end of the feed, given bytes that are cut, oversized, malformed or garbled. */
#include "protocol/feed.h"
#include "tests/unit/feed/rig.h"

TestSuite(stream, .init = rig_start_small, .fini = rig_stop);

#define HELLO "\13\0\0\0\1THRONGFD\1\0"
#define WELCOME         \
    "\27\0\0\0\100\1\0" \
    "\1\0\0\0\0\0\0\0"  \
    "\144\0\0\0"        \
    "\0\0\0\0\0\0\76\100"
#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

struct bad_stream {
    const uint8_t *data;
    size_t size;
    const char *message;
};

/* All that a new simulation sends, up to the end of a commit of two crates. */
static struct buffer opening(void)
{
    struct simulation game = {.server = throng_server_create(NULL, NULL)};
    game.crate = throng_server_add_class(game.server, &crate_spec);
    throng_actor a = spawn_crate(&game, 1), b = spawn_crate(&game, 2);
    assert_ok(throng_server_set(game.server, a, NAME, throng_string("first")));
    assert_ok(throng_server_set(game.server, b, TARGET, throng_reference(a)));
    assert_ok(throng_server_view_point(game.server, 7, 1, 2, 3, 4));
    assert_ok(throng_server_set_trait(game.server, b, THRONG_TRAIT_PARENT, throng_reference(a)));
    assert_ok(
        throng_server_set_client_trait(game.server, 7, THRONG_CLIENT_TRAIT_RATE, throng_int(9000)));
    assert_ok(throng_server_hide(game.server, a, 7, true));
    assert_ok(throng_server_sleep(game.server, a));
    assert_ok(throng_server_kick(game.server, 8));
    assert_ok(throng_server_commit(game.server));

    struct buffer bytes = {0};
    size_t size;
    const void *data = throng_server_output(game.server, &size);
    cr_assert(buffer_append(&bytes, data, size));
    throng_server_destroy(game.server);
    return bytes;
}

static const struct bad_stream bad_feeds[] = {
    {BYTES("GET / HTTP/1.1\r\n"), "not the HELLO of a Throng feed"},
    {BYTES("\0\0\0\0"), "not the HELLO"},
    {BYTES("\1\1\0\0"), "not the HELLO"},
    {BYTES("\1\0\0\0\3"), "not the HELLO"},
    {BYTES("\2\0\0\0\1T"), "not the HELLO"},
    {BYTES("\13\0\0\0\1THRONGXX\1\0"), "not the HELLO"},
    {BYTES("\14\0\0\0\1THRONGFD\1\0\0"), "not the HELLO"},
    {BYTES("\14\0\0\0\1THRONGFD\2\0\0"), "speaks feed version 1, not 2"},
    {BYTES(HELLO HELLO), "type 1 cannot follow HELLO"},
    {BYTES(HELLO "\1\0\0\0\77"), "type 63 cannot follow HELLO"},
    {BYTES(HELLO "\0\0\0\0"), "from 1 to 268435456 bytes, not 0"},
    {BYTES(HELLO "\1\0\0\20"), "from 1 to 268435456 bytes, not 268435457"},
    {BYTES(HELLO "\1\0\0\0\2"), "malformed"},
    {BYTES(HELLO "\5\0\0\0\2\0\0ab"), "malformed"},
    {BYTES(HELLO "\2\0\0\0\3\77"), "unknown"},
    {BYTES(HELLO "\3\0\0\0\3\1\0"), "cut short"},
};

Test(stream, a_bad_message_ends_the_feed_with_its_cause_and_changes_nothing)
{
    struct buffer good = opening();
    size_t hello_size = sizeof(uint32_t) + load_uint(good.data, sizeof(uint32_t));
    for (size_t i = 0; i < COUNT_OF(bad_feeds); i++) {
        struct simulation game = {.server = throng_server_create(NULL, NULL),
                                  .session = session_create(world, NULL, NULL)};
        session_receive(game.session, bad_feeds[i].data, bad_feeds[i].size, 0);
        session_receive(game.session, good.data + hello_size, good.size - hello_size, 0);
        const struct throng_error *failure = session_failure(game.session);
        cr_assert(failure, "case %zu", i);
        assert_mentions(failure->message, bad_feeds[i].message);

        carry_down(&game);
        cr_assert_eq(throng_server_commit(game.server), failure->status);
        assert_mentions(throng_server_error(game.server), bad_feeds[i].message);
        session_destroy(game.session);
        throng_server_destroy(game.server);
    }
    cr_assert(world_status(world).commits == 0 && world_status(world).classes == 1);
    buffer_free(&good);
}

Test(stream, a_class_declared_out_of_turn_is_not_added)
{
    struct simulation *game = simulation_attach();
    struct session *fresh = session_create(world, NULL, NULL);
    cr_assert(
        throng_server_add_class(game->server, &(struct throng_class_spec){.path = "/Second"}));
    size_t size;
    const uint8_t *declaration = throng_server_output(game->server, &size);
    session_receive(fresh, BYTES(HELLO), 0);
    session_receive(fresh, declaration, size, 0);
    cr_assert(session_failure(fresh));
    assert_mentions(session_failure(fresh)->message, "declared as number 1, but 0 is next");
    cr_assert_null(world_find_class(world, "/Second"));
    session_destroy(fresh);
}

Test(stream, nothing_of_a_commit_applies_until_its_last_byte)
{
    struct buffer bytes = opening();
    struct session *session = session_create(world, NULL, NULL);
    for (size_t i = 0; i < bytes.size; i++) {
        cr_assert_eq(world_status(world).actors, 0);
        session_receive(session, bytes.data + i, 1, 0);
    }
    session_hang_up(session);
    cr_assert(world_status(world).actors == 2 && !session_failure(session));
    session_destroy(session);

    session = session_create(world, NULL, NULL);
    session_receive(session, bytes.data, bytes.size - 1, 0);
    session_hang_up(session);
    cr_assert(world_status(world).actors == 2 && session_failure(session));
    assert_mentions(session_failure(session)->message, "into a message, which is dropped");
    session_destroy(session);
    buffer_free(&bytes);
}

Test(stream, a_garbled_commit_applies_whole_or_not_at_all)
{
    struct buffer bytes = opening();
    unsigned refused = 0;
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        struct session *session = session_create(world, NULL, NULL);
        struct world_status before = world_status(world);
        bytes.data[bit / 8] ^= bit_at(bit % 8);
        session_receive(session, bytes.data, bytes.size, rig_now_us(NULL));
        bytes.data[bit / 8] ^= bit_at(bit % 8);
        struct world_status after = world_status(world);
        if (after.commits == before.commits)
            cr_assert(after.actors == before.actors && after.frame == before.frame);
        refused += session_failure(session) != NULL;
        session_destroy(session);
    }
    cr_assert_gt(refused, bytes.size);
    buffer_free(&bytes);
}

Test(stream, unread_output_past_the_cap_ends_the_feed_and_no_connection)
{
    struct simulation *game = simulation_attach();
    session_cap_output(game->session, 1000);
    for (uint64_t client_id = 0; client_id < 10; client_id++)
        rig_join(client_id);
    cr_assert_lt(carry_down(game), 1000);
    cr_assert_eq(throng_server_state(game->server), THRONG_SERVER_AWAY);
    assert_mentions(throng_server_error(game->server), "more than 1000 bytes unread");
    cr_assert(game->news.joined == 3 && world_status(world).connections == 10);
}

static const struct bad_stream bad_answers[] = {
    {BYTES("HTTP/1.1 400"), "does not speak Throng's feed"},
    {BYTES("\3\0\0\0\100\2\0"), "speaks feed version 2, not 1"},
    {BYTES("\3\0\0\0\100\1\0"), "message of type 64"},
    {BYTES("\2\0\0\0\101x"), "the appliance sent a bad class"},
    {BYTES("\11\0\0\0\103\0\0\0\0\0\0\0\0"), "message of type 67"},
    {BYTES(WELCOME WELCOME), "message of type 64"},
    {BYTES(WELCOME "\11\0\0\0\102\0\0\0\0\0\0\0\0"), "message of type 66"},
    {BYTES(WELCOME "\2\0\0\0\103\0"), "message of type 67"},
    {BYTES(WELCOME "\2\0\0\0\104\0"), "message of type 68"},
    {BYTES(WELCOME "\2\0\0\0\105\0"), "message of type 69"},
    {BYTES(WELCOME "\2\0\0\0\107\0"), "message of type 71"},
    {BYTES(WELCOME "\2\0\0\0\110\0"), "message of type 72"},
    {BYTES(WELCOME "\2\0\0\0\111\0"), "message of type 73"},
    {BYTES(WELCOME "\2\0\0\0\113\0"), "message of type 75"},
    {BYTES(WELCOME "\2\0\0\0\114\0"), "message of type 76"},
    {BYTES(WELCOME "\2\0\0\0\115\0"), "message of type 77"},
    {BYTES(WELCOME "\2\0\0\0\117\0"), "message of type 79"},
    {BYTES(WELCOME "\2\0\0\0\120\0"), "message of type 80"},
    {BYTES(WELCOME "\2\0\0\0\120a\2\0\0\0\113\0"), "message of type 75"},
    {BYTES(WELCOME "\2\0\0\0\121\0"), "message of type 81"},
    {BYTES(WELCOME "\2\0\0\0\122\0"), "message of type 82"},
    {BYTES(WELCOME "\2\0\0\0\123\0"), "message of type 83"},
    {BYTES(WELCOME "\2\0\0\0\124\0"), "message of type 84"},
    {BYTES(WELCOME "\2\0\0\0\127\0"), "message of type 87"},
    {BYTES(WELCOME "\1\0\0\0\177"), "message of type 127"},
    {BYTES(WELCOME "\1\0\0\0\106"), "the appliance ended the feed"},
    {BYTES(WELCOME "\4\0\0\0\106\0a\33"), "the appliance ended the feed: a?"},
};

Test(stream, a_bad_answer_ends_the_feed_for_the_server_with_its_cause)
{
    for (size_t i = 0; i < COUNT_OF(bad_answers); i++) {
        struct throng_server *server = throng_server_create(NULL, NULL);
        enum throng_status status = THRONG_OK;
        for (size_t at = 0; at < bad_answers[i].size; at++)
            status = throng_server_receive(server, bad_answers[i].data + at, 1);
        cr_assert_neq(status, THRONG_OK, "case %zu", i);
        cr_assert_null(throng_server_find_class(server, "/Absent"));
        cr_assert_eq(throng_server_commit(server), status);
        assert_mentions(throng_server_error(server), bad_answers[i].message);
        throng_server_destroy(server);
    }
}
