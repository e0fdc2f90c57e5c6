/* What the appliance keeps of its clients for a simulation that is away. */
#include "control/world/parts.h"
#include "tests/sim/rig/rig.h"
#include "tests/unit/feed/scribe.h"

static struct rig *rig;
static struct scribe game;
static struct player *ann, *bob;
static uint64_t guids[2], last_number;

/* Each player owns a chest, whose handle has its client id for an index. */
static void put_chests(uint64_t generation)
{
    PUT(&game, WHOLE, "88", world_status(rig->world).world_id, 100);
    for (uint32_t i = 0; i < 2; i++) {
        if (guids[i])
            PUT(&game, CLAIM, "8", guids[i]);
        PUT(&game, SPAWN, "828", handle_make(i + 1, generation), CHEST, i + 1);
    }
}

static void start(void)
{
    rig = rig_create(rig_defaults());
    game = (struct scribe){rig->world, "game", .instance = 1};
    cr_assert(scribe_dial(&game, INTENT_FRESH));
    put_chests(0);
    guids[1] = scribe_commit_spawn(&game);
    guids[0] = guids[1] - 2;
    ann = rig_join(rig, 1);
    bob = rig_join(rig, 2);
    rig_run_ms(rig, 200);
}

static void stop(void)
{
    scribe_free(&game);
    rig_destroy(rig);
}

TestSuite(kept_calls, .init = start, .fini = stop);

static void call(const struct player *player, int rpc, uint8_t number)
{
    uint64_t guid = guids[player->id - 1];
    const struct throng_value args[] = {throng_uint(number), throng_reference(guid)};
    cr_assert_eq(throng_client_call(player->client, throng_client_find(player->client, guid), rpc,
                                    args, 2, NULL),
                 THRONG_OK);
    rig_run_ms(rig, 40);
}

static void hear_knock(const struct player *player, uint8_t number, uint64_t generation)
{
    struct reader in = scribe_next(&game, FEED_KEPT_CALL);
    cr_assert(in.at, "knock %u is missing", number);
    uint64_t handle = handle_make((uint32_t)player->id, generation);
    last_number = read_u64(&in);
    cr_assert(read_u64(&in) && !read_u64(&in), "only a client of an edge leaves a mark");
    cr_assert(read_u64(&in) == player->id && read_u64(&in) == handle && read_u8(&in) == KNOCK);
    cr_assert(read_u8(&in) == number && read_u64(&in) == handle && reader_finished(&in));
}

static void consume(uint64_t number)
{
    PUT(&game, CONSUMED, "8", number);
    cr_assert(scribe_commit(&game));
}

Test(kept_calls, the_next_process_gets_those_that_no_commit_consumed)
{
    call(ann, KNOCK, 1);
    call(bob, KNOCK, 2);
    scribe_carry(&game);
    hear_knock(ann, 1, 0);
    consume(last_number);
    consume(last_number + 1000); /* of another life of the daemon */
    scribe_cut(&game);
    call(ann, TAP, 3);
    call(ann, KNOCK, 4);

    game.instance++;
    cr_assert(scribe_dial(&game, INTENT_TAKE_UP) && scribe_next(&game, FEED_GREETED).at);
    cr_assert_null(scribe_next(&game, FEED_CALLED).at);
    hear_knock(bob, 2, 0);
    hear_knock(ann, 4, 0);
    consume(last_number);
    cr_assert(!world_status(rig->world).calls_kept && !world_status(rig->world).kept_bytes);
}

Test(kept_calls, a_resumed_stream_has_each_once_and_no_input_from_meanwhile)
{
    call(ann, KNOCK, 1);
    scribe_cut(&game);
    cr_assert_eq(throng_client_input(ann->client, "x", 1, NULL), THRONG_OK);
    call(ann, KNOCK, 2);
    rig_run_ms(rig, 200);
    cr_assert(scribe_dial(&game, INTENT_RETURN) && game.was_resumed);
    cr_assert_null(scribe_next(&game, FEED_INPUT).at);
    hear_knock(ann, 1, 0);
    hear_knock(ann, 2, 0);
    cr_assert_null(scribe_next(&game, FEED_KEPT_CALL).at);
}

Test(kept_calls, they_follow_a_whole_commit_under_its_handles_unless_their_actor_is_gone)
{
    call(ann, KNOCK, 1);
    call(bob, KNOCK, 2);
    cr_assert(scribe_dial(&game, INTENT_FRESH));
    cr_assert_null(scribe_next(&game, FEED_KEPT_CALL).at);
    guids[0] = 0;
    put_chests(1);
    cr_assert(scribe_commit(&game));
    hear_knock(bob, 2, 1);
    cr_assert_eq(world_status(rig->world).calls_kept, 1);
}

Test(kept_calls, at_the_cap_only_who_holds_most_waits_and_loses_nothing)
{
    rig->world->upstream.kept.most_bytes = 10 * (sizeof(struct kept_call) + 1 + 8);
    scribe_cut(&game);
    for (uint8_t number = 1; number <= 15; number++)
        call(ann, KNOCK, number);
    call(bob, KNOCK, 100);
    call(bob, KNOCK, 101);
    struct world_status status = world_status(rig->world);
    cr_assert(status.calls_kept == 12 && status.connections_paused == 1 && status.connections == 2);

    cr_assert(scribe_dial(&game, INTENT_RETURN));
    for (uint8_t number = 1; number <= 10; number++)
        hear_knock(ann, number, 0);
    consume(last_number);
    rig_run_ms(rig, 1000);
    scribe_carry(&game);
    hear_knock(bob, 100, 0);
    hear_knock(bob, 101, 0);
    for (uint8_t number = 11; number <= 15; number++)
        hear_knock(ann, number, 0);
    cr_assert_eq(world_status(rig->world).connections_paused, 0);
}

Test(kept_calls, a_greeting_tells_again_of_levels_that_are_loaded_and_of_readiness)
{
    static const struct throng_placement placement = {"a", .class_path = "/Chest"};
    static const struct throng_level_spec levels[] = {{"Town", &placement, 1},
                                                      {"Mine", &placement, 1}};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        cr_assert_eq(throng_client_load_level(bob->client, &levels[i], NULL), THRONG_OK);
    rig_run_ms(rig, 100);
    cr_assert_eq(throng_client_unload_level(bob->client, "Town", NULL), THRONG_OK);
    rig_run_ms(rig, 100);

    cr_assert(scribe_dial(&game, INTENT_TAKE_UP));
    cr_assert(scribe_next(&game, FEED_JOINED).at && scribe_next(&game, FEED_JOINED).at);
    struct reader level = scribe_next(&game, FEED_LEVEL);
    cr_assert(read_u64(&level) == bob->id && read_u8(&level) && read_u64(&level));
    cr_assert(reader_left(&level) == 4 && memcmp(level.at, "Mine", 4) == 0);
    cr_assert_null(scribe_next(&game, FEED_LEVEL).at);
    cr_assert(scribe_next(&game, FEED_READY).at && scribe_next(&game, FEED_READY).at);
    cr_assert(scribe_next(&game, FEED_GREETED).at);
}

Test(kept_calls, connection_ids_differ_between_lives)
{
    struct rig_options options = rig_defaults();
    options.seed++;
    struct rig *other = rig_create(options);
    rig_join(other, ann->id);
    cr_assert_neq(world_connection(other->world, ann->id), world_connection(rig->world, ann->id));
    rig_destroy(other);
}
