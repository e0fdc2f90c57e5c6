/* What a server keeps while its appliance is away, and what it makes of a bad return. */
#include "sdk/server/server.h"
#include "tests/unit/feed/gun.h"

TestSuite(absence, .init = gun_start, .fini = rig_stop, .timeout = 120);

static void cut(void)
{
    session_destroy(game->session);
    game->session = session_create(world, NULL, NULL);
    assert_ok(throng_server_cut(server));
}

/* A short life, with a view and a hiding of its own. */
static void churn(uint64_t client_id)
{
    throng_actor gun = gun_spawn();
    bool done = !throng_server_hide(server, gun, client_id, true) &&
                !throng_server_view_point(server, client_id % 3, 1, 2, 3, 4) &&
                !throng_server_commit(server) && !throng_server_destroy_actor(server, gun) &&
                !throng_server_commit(server);
    if (!done)
        cr_assert_fail("%s", throng_server_error(server));
}

Test(absence, actors_that_come_and_go_leave_nothing_behind_with_or_without_an_appliance)
{
    for (uint64_t client_id = 0; client_id < 4000; client_id++) {
        if (client_id < 2000)
            settle(game);
        else if (client_id == 2000)
            cut();
        churn(client_id);
    }
    cr_assert_lt(server->orders.end, 16);
    cr_assert(server->roster.slot_count < 4 && server->roster.by_guid.count < 2);
    cr_assert_lt(throng_server_stats(server).kept_bytes, 200);
    settle(game);
    cr_assert_eq(world_status(world).actors, 0);
}

Test(absence, calls_fail_at_their_cap_and_commits_do_not)
{
    static const uint8_t picture[MAX_VALUE_BYTES];
    struct throng_value arg = throng_bytes(picture, sizeof picture);
    throng_actor gun = gun_spawn();
    cut();
    uint64_t frame = 0;
    for (; !throng_server_call(server, gun, PAINT, &arg, 1); frame++)
        if (throng_server_set_owner(server, gun, frame) || throng_server_commit(server))
            cr_assert_fail("%s", throng_server_error(server));
    assert_mentions(throng_server_error(server), "bytes of commits with calls wait for the feed");
    for (int more = 0; more < 5; more++) {
        assert_ok(throng_server_set_owner(server, gun, frame++));
        assert_ok(throng_server_commit(server));
    }
    cr_assert_lt(throng_server_stats(server).kept_bytes,
                 MAX_FEED_MESSAGE_BYTES + 3 * sizeof picture);
}

Test(absence, a_merged_commit_has_the_time_of_its_last)
{
    commit(game);
    cut();
    assert_ok(throng_server_commit_at(server, 5));
    assert_ok(throng_server_commit_at(server, 6));
    carry_up(game);
    carry_down(game);
    size_t size;
    const uint8_t *data = throng_server_output(server, &size);
    cr_assert(size == FEED_HEADER_BYTES + 1 + 8 && data[FEED_HEADER_BYTES] == OPERATION_TIME);
    cr_assert_eq(load_uint(data + size - 8, 8), 6);
    cr_assert_eq(commit(game), 0);
}

Test(absence, an_appliance_that_resumes_from_no_message_of_the_stream_ends_the_server)
{
    uint8_t resumed[FEED_HEADER_BYTES + 8];
    put_u64(put_feed_header(resumed, FEED_RESUMED, 8), 3);
    cut();
    assert_refused(throng_server_receive(server, resumed, sizeof resumed), THRONG_INVALID,
                   "type 78");
    assert_refused(throng_server_cut(server), THRONG_INVALID, "type 78");
    cr_assert_eq(throng_server_state(server), THRONG_SERVER_ENDED);
}

Test(absence, a_bad_name_or_start_is_refused)
{
    struct throng_error error;
    cr_assert_null(throng_server_create(&(struct throng_server_options){.name = "a b"}, &error));
    assert_mentions(error.message, "1 to 64 letters");
    cr_assert_null(throng_server_create(&(struct throng_server_options){.start = 2}, &error));
    assert_mentions(error.message, "THRONG_START_TAKE_UP, not 2");
}

Test(absence, a_server_knows_the_assets_of_others_from_before_and_after_it_came)
{
    cr_assert(world_add_asset(world, "/Oak", 4, NULL));
    struct simulation *late = simulation_attach();
    settle(game);
    cr_assert_str_eq(throng_server_asset_path(server, throng_asset_guid("/Oak")), "/Oak");
    cr_assert_str_eq(throng_server_asset_path(late->server, throng_asset_guid("/Oak")), "/Oak");
}

/* Portraits ----------------------------------------------------------------------------------- */

static struct throng_server *create_heir(void)
{
    return throng_server_create(
        &(struct throng_server_options){.name = server->stream.name, .start = THRONG_START_TAKE_UP},
        NULL);
}

static void commit_one_of_everything(void)
{
    static const struct throng_placement rocks[] = {{"a", .class_path = "/Gun"},
                                                    {"b", .class_path = "/Crate"}};
    throng_actor gun = gun_spawn(), crate = spawn_crate(game, 1), placed[2];
    struct throng_value none = throng_value_of_kind(THRONG_KIND_NONE);
    assert_ok(
        throng_server_add_level(server, &(struct throng_level_spec){"L", rocks, 2}, 3, placed));
    cr_assert(throng_server_spawn_subobject(server, gun_class, placed[0]));
    assert_ok(throng_server_set_item(server, gun, MARKS, throng_uint(1), none));
    assert_ok(throng_server_set(server, crate, NAME, throng_string("crate")));
    assert_ok(throng_server_set_trait(server, gun, THRONG_TRAIT_PARENT, throng_reference(crate)));
    assert_ok(throng_server_set_owner(server, placed[0], 7));
    assert_ok(throng_server_hide(server, gun, 8, true));
    assert_ok(throng_server_view_actor(server, 7, gun));
    assert_ok(throng_server_view_point(server, 8, 1, 2, 3, 4));
    assert_ok(throng_server_set_client_trait(server, 7, THRONG_CLIENT_TRAIT_SPACE, throng_uint(3)));
    commit(game);
    assert_ok(throng_server_clear_items(server, gun, MARKS));
    assert_ok(throng_server_set_item(server, gun, SLOTS, throng_uint(1), throng_uint(2)));
    assert_ok(throng_server_destroy_actor(server, placed[1]));
    commit(game);
}

/* A server that has taken the bytes must be able to go on, and to state all that it has read. */
static bool survives(const uint8_t *greeting, size_t size)
{
    struct throng_server *heir = create_heir();
    bool taken = !throng_server_receive(heir, greeting, size) &&
                 throng_server_state(heir) == THRONG_SERVER_ATTACHED;
    if (taken) {
        throng_server_spawn(heir, throng_server_find_class(heir, "/Crate"), 7);
        throng_server_destroy_actor(heir, throng_server_next(heir, 0));
        taken = !throng_server_commit(heir) && server_restate(heir);
        if (!taken)
            cr_assert_fail("%s", throng_server_error(heir));
    }
    throng_server_destroy(heir);
    return taken;
}

Test(absence, a_garbled_portrait_is_refused_or_leaves_a_server_that_works)
{
    commit_one_of_everything();
    struct simulation heir = {.server = create_heir(),
                              .session = session_create(world, NULL, NULL)};
    carry_up(&heir);
    struct buffer bytes = {0};
    size_t size;
    const uint8_t *data = session_output(heir.session, &size);
    cr_assert(buffer_append(&bytes, data, size) && survives(bytes.data, size));

    struct reader messages = reader_of(bytes.data, size), frame;
    for (enum feed_type type = 0; type != FEED_FRAME;)
        cr_assert_eq(feed_cut(&messages, size, &type, &frame), FEED_CUT_WHOLE);
    size_t refused = 0;
    for (size_t at = frame.at - bytes.data; at < (size_t)(frame.end - bytes.data); at++) {
        FOR_EACH_BIT (bit, 0x83) {
            bytes.data[at] ^= bit_at(bit);
            refused += !survives(bytes.data, size);
            bytes.data[at] ^= bit_at(bit);
        }
    }
    cr_assert_gt(refused, reader_left(&frame));
    buffer_free(&bytes);
    throng_server_destroy(heir.server);
    session_destroy(heir.session);
}
