/* What observers, and a simulation that takes up, are sent. The simulator checks rich worlds. */
#include "protocol/operation.h"
#include "tests/unit/feed/rig.h"
#include "tests/unit/feed/scribe.h"

enum {
    OLD_WORLD = 0x77
};

static struct scribe game, rival;
static struct session *observers[2];
static const uint64_t handle = UINT64_C(1) << 63;

static void start(void)
{
    rig_start_small();
    game = (struct scribe){world, "main", .instance = 1};
    rival = (struct scribe){world, "rival", .instance = 2};
    cr_assert(scribe_dial(&game, INTENT_FRESH) && scribe_dial(&rival, INTENT_FRESH));
    PUT(&game, WHOLE, "88", 0, 0);
    PUT(&rival, WHOLE, "88", 0, 0);
    cr_assert(scribe_commit(&game) && scribe_commit(&rival));
}

static void stop(void)
{
    session_destroy(observers[0]);
    session_destroy(observers[1]);
    scribe_free(&game);
    scribe_free(&rival);
    rig_stop();
}

TestSuite(observer, .init = start, .fini = stop);

static struct session *observe(void)
{
    uint8_t hello[HELLO_HEAD_BYTES];
    put_feed_hello(hello, INTENT_OBSERVE, 0, 0, "");
    struct session *session = session_create(world, NULL, NULL);
    session_receive(session, hello, sizeof hello, 0);
    cr_assert_null(session_failure(session));
    return session;
}

/* The operations of the last FRAME that waits. */
static struct reader last_frame(struct session *session)
{
    size_t size;
    const uint8_t *output = session_output(session, &size);
    struct reader stream = reader_of(output, size), fields, frame = {0};
    for (enum feed_type type; feed_cut(&stream, SIZE_MAX, &type, &fields) == FEED_CUT_WHOLE;)
        frame = type == FEED_FRAME ? fields : frame;
    cr_assert(read_span(&frame, 8 + 8));
    return frame;
}

static struct operation next(struct reader *in, enum feed_operation type)
{
    struct operation operation;
    cr_assert(operation_read(in, &operation) && !in->failed);
    cr_assert_eq(operation.type, type, "operation %d, not %d", operation.type, type);
    return operation;
}

static uint64_t spawn(struct scribe *scribe, uint64_t name, uint16_t cls)
{
    PUT(scribe, SPAWN, "828", name, cls, THRONG_NO_CLIENT);
    return scribe_commit_spawn(scribe);
}

Test(observer, a_world_is_given_its_id_with_its_first_actor_and_keeps_its_views)
{
    PUT(&rival, SET_CLIENT_TRAIT, "818", 7, THRONG_CLIENT_TRAIT_SPACE, 3);
    cr_assert(scribe_commit(&rival));
    observers[0] = observe();
    struct reader in = last_frame(observers[0]);
    cr_assert_eq(next(&in, OPERATION_WHOLE).world_id, 0);

    PUT(&game, WHOLE, "88", OLD_WORLD, 40);
    PUT(&game, CLAIM, "8", 40);
    cr_assert_eq(spawn(&game, handle, PEBBLE), 40);
    in = last_frame(observers[0]);
    struct operation whole = next(&in, OPERATION_WHOLE);
    cr_assert(whole.world_id == OLD_WORLD && whole.value > bit_at(32));
    cr_assert_eq(next(&in, OPERATION_SET_CLIENT_TRAIT).value, 3);
    cr_assert_eq(next(&in, OPERATION_CLAIM).value, 40);

    uint64_t guid = spawn(&game, handle + 1, PEBBLE);
    in = last_frame(observers[0]);
    cr_assert_eq(next(&in, OPERATION_CLAIM).value, guid);
}

Test(observer, one_that_falls_behind_or_speaks_is_ended_and_nobody_else)
{
    observers[0] = observe();
    observers[1] = observe();
    size_t waiting;
    session_output(observers[0], &waiting);
    session_cap_output(observers[0], waiting + 10);
    spawn(&game, handle, PEBBLE);
    assert_mentions(session_failure(observers[0])->message, "unread");
    session_destroy(observers[0]);
    observers[0] = NULL;

    uint64_t guid = spawn(&game, handle + 1, PEBBLE);
    struct reader in = last_frame(observers[1]);
    cr_assert_eq(next(&in, OPERATION_CLAIM).value, guid);
    cr_assert_eq(world_status(world).sources, 2);
    session_receive(observers[1], (const uint8_t[]){1, 0, 0, 0, FEED_COMMIT}, 5, 0);
    assert_mentions(session_failure(observers[1])->message, "an observer sends nothing");
}

Test(observer, a_value_that_a_whole_commit_leaves_out_is_put_back_to_its_default)
{
    uint64_t guid = spawn(&game, handle, CHEST);
    PUT(&game, ITEM, "8211421", handle, CHEST, NOTE, ITEM_SET, 3, 1, 'x');
    cr_assert(scribe_commit(&game));
    observers[0] = observe();
    PUT(&game, WHOLE, "88", world_status(world).world_id, guid);
    PUT(&game, CLAIM, "8", guid);
    cr_assert_eq(spawn(&game, handle, CHEST), guid);
    struct reader in = last_frame(observers[0]);
    struct operation item = next(&in, OPERATION_ITEM);
    cr_assert(item.which == NOTE && item.edit == ITEM_SET && item.size == 2 && !item.bytes[0]);
}

Test(observer, one_who_takes_up_gets_its_own_and_the_actors_of_others_by_guid)
{
    uint64_t other = spawn(&rival, handle, CHEST);
    PUT(&rival, SET_CLIENT_TRAIT, "818", 7, THRONG_CLIENT_TRAIT_SPACE, 3);
    cr_assert(scribe_commit(&rival));
    PUT(&game, SET_CLIENT_TRAIT, "818", 7, THRONG_CLIENT_TRAIT_GROUPS, 5);
    PUT(&game, SPAWN, "828", handle + 9, PEBBLE, THRONG_NO_CLIENT);
    PUT(&game, SET_TRAIT, "818", handle + 9, THRONG_TRAIT_PARENT, other);
    uint64_t own = scribe_commit_spawn(&game);

    game.instance = 3;
    cr_assert(scribe_dial(&game, INTENT_TAKE_UP));
    cr_assert(scribe_next(&game, FEED_DECLARE).at && !scribe_next(&game, FEED_DECLARE).at);
    struct reader in = scribe_next(&game, FEED_FRAME);
    read_span(&in, 8 + 8);
    cr_assert_eq(next(&in, OPERATION_WHOLE).world_id, world_status(world).world_id);
    cr_assert_eq(next(&in, OPERATION_CLAIM).value, own);
    struct operation pebble = next(&in, OPERATION_SPAWN);
    cr_assert(pebble.actor == handle + 9 && !pebble.class_number);
    cr_assert_eq(next(&in, OPERATION_SET_CLIENT_TRAIT).value, 5);
    cr_assert_eq(next(&in, OPERATION_SET_TRAIT).value, other);
    cr_assert(reader_finished(&in) && scribe_next(&game, FEED_GREETED).at);
}
