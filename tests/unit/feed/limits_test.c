/* The limits that take much to reach: each holds up to its figure, and refuses by name. */
#include <stdio.h>

#include "protocol/feed.h"
#include "tests/unit/feed/gun.h"

TestSuite(limits, .init = gun_start, .fini = rig_stop);

static const struct throng_class_spec *numbered_class(uint32_t number)
{
    static char path[16];
    static const struct throng_class_spec spec = {.path = path};
    snprintf(path, sizeof path, "/%u", number);
    return &spec;
}

/* Returns the last. */
static const struct throng_class *add_classes_up_to(uint32_t count)
{
    const struct throng_class *cls = NULL;
    commit(game);
    for (uint32_t number = world_status(world).classes; number < count; number++)
        if (!(cls = throng_server_add_class(server, numbered_class(number))))
            cr_assert_fail("class %u: %s", number, throng_server_error(server));
    commit(game);
    cr_assert_eq(world_status(world).classes, count);
    return cls;
}

Test(limits, the_last_class_works_and_one_more_is_refused_at_both_ends)
{
    const struct throng_class *last = add_classes_up_to(MAX_CLASSES);
    assert_refused(throng_server_add_class(server, numbered_class(MAX_CLASSES)), NULL,
                   "class /4096: a world has at most 4096 classes");
    struct throng_error error;
    cr_assert_null(world_add_class(world, class_create(numbered_class(MAX_CLASSES), NULL), &error));
    assert_mentions(error.message, "class /4096: a world has at most 4096 classes");

    cr_assert_eq(throng_server_add_class(server, numbered_class(MAX_CLASSES - 1)), last);
    throng_actor actor = throng_server_spawn(server, last, 7);
    commit(game);
    cr_assert(throng_server_guid(server, actor));
    cr_assert(throng_server_find_class(simulation_attach()->server, "/4095"));
}

static const struct throng_level_spec yard = {
    "/Yard", &(const struct throng_placement){"rock", .class_path = "/Crate"}, 1};

Test(limits, levels_can_take_the_last_class)
{
    add_classes_up_to(MAX_CLASSES - 1);
    for (uint32_t space = 0; space < 2; space++) {
        throng_actor rock;
        assert_ok(throng_server_add_level(server, &yard, space, &rock));
        commit(game);
        cr_assert(throng_server_guid(server, rock));
    }
    assert_refused(throng_server_add_class(server, numbered_class(MAX_CLASSES)), NULL,
                   "its levels take one");
    commit(game);
}

Test(limits, a_level_is_refused_when_no_class_is_left_and_the_feed_goes_on)
{
    add_classes_up_to(MAX_CLASSES);
    assert_refused(throng_server_add_level(server, &yard, 0, NULL), THRONG_LIMIT, "4096 classes");
    throng_actor crate = spawn_crate(game, 5);
    commit(game);
    cr_assert_eq(health_in_world(game, crate), 5);
}

/* As an operator would: each is a copy of `operation`, with its own u64 at `varied` unless 0. */
static bool commit_many(const uint8_t *operation, size_t size, size_t varied, uint32_t count,
                        struct throng_error *error)
{
    struct buffer all = {0};
    uint8_t *at = buffer_reserve(&all, count * size);
    cr_assert_not_null(at);
    for (uint32_t i = 0; i < count; i++, at += size) {
        memcpy(at, operation, size);
        if (varied)
            put_u64(at + varied, i);
    }
    struct receipt receipt;
    struct source *source = world_attach(world, &(struct source_events){0});
    cr_assert(world_declare(world, source, 0, world_find_class(world, "/Gun"), NULL));
    bool applied =
        world_commit(world, source, all.data, count * size, rig_now_us(NULL), &receipt, error);
    world_detach(world, source);
    buffer_free(&all);
    return applied;
}

Test(limits, a_commit_with_a_call_too_many_is_refused_whole)
{
    throng_actor gun = gun_spawn();
    commit(game);
    uint8_t call[64], *at = put_u64(put_u8(call, OPERATION_CALL), throng_server_guid(server, gun));
    at = put_u64(put_u8(put_u32(put_u8(put_u16(at, 0), BANG), 1 + 8), 1), 0);
    struct throng_error error;
    cr_assert_not(commit_many(call, (size_t)(at - call), 0, MAX_CALLS_IN_COMMIT + 1, &error));
    assert_mentions(error.message, "a commit has at most 262144 calls");
    cr_assert_eq(world_status(world).calls_out, 0);
    cr_assert(commit_many(call, (size_t)(at - call), 0, MAX_CALLS_IN_COMMIT, &error), "%s",
              error.message);
    cr_assert_eq(world_status(world).calls_out, MAX_CALLS_IN_COMMIT);
}

Test(limits, client_ids_leave_room_for_every_connection)
{
    throng_actor gun = gun_spawn();
    commit(game);
    uint8_t change[1 + 8 + 8];
    put_u64(put_u8(change, OPERATION_SET_OWNER), throng_server_guid(server, gun));
    struct throng_error error;
    uint64_t frame = world_status(world).frame;
    cr_assert_not(
        commit_many(change, sizeof change, 1 + 8, MAX_CLIENTS - MAX_CONNECTIONS + 1, &error));
    cr_assert_eq(error.status, THRONG_LIMIT);
    assert_mentions(error.message, "at most 917504 client ids");
    cr_assert_eq(world_status(world).frame, frame);
}
