/* Watching, story by story. */
#include "control/world/parts.h"
#include "protocol/neighbours.h"
#include "tests/unit/feed/border.h"
#include "tests/unit/hooks.h"

TestSuite(neighbours, .init = border_start, .fini = border_stop, .timeout = 120);

static struct side *const watcher = &sides[0], *const holder = &sides[1], *const third = &sides[2];
static const uint8_t load[60000] = {1};

static void watch_square(struct side *side, double low, double high)
{
    struct throng_region region = throng_rectangle(0, low, low, high, high);
    side_watch(side, 0, &region);
}

static void set(throng_actor actor, int property, struct throng_value value)
{
    assert_ok(throng_server_set(holder->link.server, actor, property, value));
}

static uint64_t guid(throng_actor actor)
{
    return throng_server_guid(holder->link.server, actor);
}

static size_t bytes_for(const struct side *side)
{
    size_t size;
    session_output(side->link.session, &size);
    return size;
}

Test(neighbours, an_actor_enters_with_all_that_it_has_and_cannot_be_written)
{
    struct throng_server *theirs = holder->link.server, *server = watcher->link.server;
    throng_actor mine = side_spawn(watcher, 5, 5), cart = side_spawn(holder, 10, 10);
    throng_actor wheel = throng_server_spawn_subobject(theirs, holder->ghost, cart);
    side_spawn(holder, 10.01, 10);
    commit(&watcher->link);
    set(cart, SECRET, throng_int(42));
    set(cart, TARGET, throng_reference(throng_server_guid(server, mine)));
    assert_ok(throng_server_set_item(theirs, cart, CARGO, throng_uint(3), throng_bytes("hay", 3)));
    assert_ok(throng_server_set_owner(theirs, cart, 7));
    commit(&holder->link);

    watch_square(watcher, 0, 10);
    settle(&watcher->link);
    cr_assert_eq(watcher->entered, 0, "a watch waits for the commit");
    commit(&watcher->link);
    cr_assert_eq(watcher->entered, 2);
    cr_assert_eq(throng_server_class(server, guid(cart)), watcher->cart);
    cr_assert_eq(throng_server_get(server, guid(cart), SECRET).as.integer, 42);
    cr_assert_eq(
        throng_server_find(server, throng_server_get(server, guid(cart), TARGET).as.natural), mine);
    cr_assert_eq(throng_server_item_count(server, guid(cart), CARGO), 1);
    cr_assert_eq(throng_server_outer(server, guid(wheel)), guid(cart));
    cr_assert_eq(throng_server_owner(server, guid(wheel)), 7);
    cr_assert(throng_server_is_neighbour(server, guid(cart)));
    cr_assert_not(throng_server_is_neighbour(server, mine));
    cr_assert_neq(throng_server_set(server, guid(cart), HEALTH, throng_int(1)), THRONG_OK);
    cr_assert_eq(border_check(), 2);
}

Test(neighbours, each_way_of_leaving_has_its_reason)
{
    struct throng_server *theirs = holder->link.server;
    throng_actor carts[5];
    for (size_t i = 0; i < COUNT_OF(carts); i++)
        carts[i] = side_spawn(holder, 1, 1);
    watch_square(watcher, 0, 10);
    cr_assert_eq(border_check(), 5);
    set(carts[0], POSITION, throng_vec3(11, 1, 0));
    assert_ok(throng_server_set_trait(theirs, carts[1], THRONG_TRAIT_SPACE, throng_uint(1)));
    assert_ok(throng_server_destroy_actor(theirs, carts[2]));
    assert_ok(throng_server_tear_off(theirs, carts[3]));
    cr_assert_eq(border_check(), 1);
    cr_assert_eq(watcher->left[THRONG_DEPARTURE_UNWATCHED], 2);
    cr_assert_eq(watcher->left[THRONG_DEPARTURE_DESTROYED], 1);
    cr_assert_eq(watcher->left[THRONG_DEPARTURE_TORN_OFF], 1);
    cr_assert_eq(watcher->changed, 0);
}

Test(neighbours, an_actor_is_one_for_whoever_lacks_authority_over_it)
{
    throng_actor cart = side_spawn(holder, 1, 1);
    throng_server_spawn_subobject(holder->link.server, holder->cart, cart);
    for (struct side *side = sides; side < sides + SIDES; side++)
        watch_square(side, 0, 10);
    cr_assert_eq(border_check(), 4);
    assert_ok(throng_server_hand_over(holder->link.server, cart, watcher->name));
    cr_assert_eq(border_check(), 4);
    cr_assert(watcher->left[THRONG_DEPARTURE_RECEIVED] == 2 && holder->entered == 2);
    cr_assert(third->entered == 2 && third->changed == 0);

    throng_actor received = throng_server_find(watcher->link.server, guid(cart));
    assert_ok(throng_server_set(watcher->link.server, received, HEALTH, throng_int(5)));
    border_settle();
    cr_assert_eq(throng_server_get(holder->link.server, cart, HEALTH).as.integer, 5);
}

Test(neighbours, a_placed_actor_is_one_and_its_level_is_not)
{
    struct throng_placement placements[] = {{"door", "/Cart", NULL, 0}, {"gate", "/Cart", NULL, 0}};
    struct throng_level_spec keep = {"Keep", placements, 2};
    struct throng_region space = throng_whole_space(4);
    throng_actor placed[2];
    uint32_t placement;
    side_watch(watcher, 0, &space);
    assert_ok(throng_server_add_level(holder->link.server, &keep, 4, placed));
    cr_assert_eq(border_check(), 2);
    cr_assert_eq(throng_server_level(watcher->link.server, guid(placed[1]), &placement),
                 throng_server_level(holder->link.server, placed[1], NULL));
    cr_assert_eq(placement, 1);
}

Test(neighbours, only_changes_are_sent_and_nothing_is_kept_once_nobody_watches)
{
    throng_actor near = side_spawn(holder, 1, 1), far = side_spawn(holder, 50, 50);
    border_settle();
    cr_assert_null(world->lookout);
    watch_square(watcher, 0, 10);
    cr_assert_eq(border_check(), 1);
    set(far, HEALTH, throng_int(1));
    commit(&holder->link);
    cr_assert_eq(bytes_for(watcher), 0);
    set(near, HEALTH, throng_int(1));
    commit(&holder->link);
    cr_assert_eq(bytes_for(watcher), FEED_HEADER_BYTES + NEIGHBOUR_HEAD_BYTES + 2 + 4);
    side_watch(watcher, 0, NULL);
    cr_assert_eq(border_check(), 0);
    cr_assert_null(world->lookout);

    watch_square(watcher, 0, 10);
    cr_assert_eq(border_check(), 1);
    side_start(watcher, THRONG_START_TAKE_UP);
    cr_assert_null(world->lookout);
}

Test(neighbours, a_stalled_watcher_skips_states_and_holds_up_no_other)
{
    throng_actor cart = side_spawn(holder, 1, 1), passer = 0;
    watch_square(watcher, 0, 10);
    watch_square(third, 0, 10);
    border_settle();
    for (int64_t frame = 1; frame <= 300; frame++) {
        throng_server_destroy_actor(holder->link.server, passer);
        passer = side_spawn(holder, 2, 2);
        set(cart, HEALTH, throng_int(frame));
        set(cart, MAP, throng_bytes(load, 5000 + (size_t)frame));
        commit(&holder->link);
        settle(&third->link);
        assert(throng_server_get(third->link.server, guid(cart), HEALTH).as.integer == frame);
    }
    cr_assert_lt(bytes_for(watcher), 280 << 10);
    cr_assert_eq(border_check(), 4);
    cr_assert(watcher->changed < 60 && watcher->entered < 60);
}

Test(neighbours, what_fills_many_messages_comes_in_turns)
{
    throng_actor cart = side_spawn(holder, 1, 1);
    for (uint64_t key = 0; key < 100; key++)
        assert_ok(throng_server_set_item(holder->link.server, cart, CARGO, throng_uint(key),
                                         throng_bytes(load, sizeof load)));
    for (int more = 0; more < 30; more++)
        set(side_spawn(holder, 40, 40), MAP, throng_bytes(load, sizeof load));
    commit(&holder->link);
    watch_square(watcher, 0, 50);
    commit(&watcher->link);
    cr_assert_eq(watcher->entered, 1);
    cr_assert_lt(throng_server_item_count(watcher->link.server, guid(cart), CARGO), 100);
    border_poll();
    carry_down(&watcher->link);
    cr_assert(watcher->entered > 1 && watcher->entered < 31);
    cr_assert_eq(border_check(), 31);
}

Test(neighbours, a_cut_goes_unnoticed_and_a_restart_brings_them_anew)
{
    throng_actor cart = side_spawn(holder, 1, 1);
    watch_square(watcher, 0, 10);
    cr_assert_eq(border_check(), 1);
    side_cut(watcher);
    for (int64_t health = 1; health < 10; health++) {
        set(cart, HEALTH, throng_int(health));
        commit(&holder->link);
    }
    cr_assert_eq(throng_server_get(watcher->link.server, guid(cart), HEALTH).kind, THRONG_KIND_INT);
    cr_assert_eq(border_check(), 1);
    cr_assert(watcher->entered == 1 && watcher->changed == 1);

    border_restart();
    cr_assert_eq(border_check(), 1);
    cr_assert(watcher->left[THRONG_DEPARTURE_RESET] == 1 && watcher->entered == 2);

    side_watch(watcher, 0, NULL);
    assert_ok(throng_server_commit(watcher->link.server));
    border_restart();
    cr_assert_eq(border_check(), 0);
}

/* Bad input ----------------------------------------------------------------------------------- */

static void assert_watch_fails(const uint8_t *fields, size_t size, const char *why)
{
    uint8_t header[FEED_HEADER_BYTES];
    side_start(watcher, THRONG_START_TAKE_UP);
    put_feed_header(header, FEED_WATCH, size);
    session_receive(watcher->link.session, header, sizeof header, 0);
    session_receive(watcher->link.session, fields, size, 0);
    cr_assert_not_null(session_failure(watcher->link.session));
    assert_mentions(session_failure(watcher->link.session)->message, why);
    cr_assert_null(world->lookout);
}

Test(neighbours, a_bad_watch_is_refused_at_both_ends)
{
    struct throng_server *server = watcher->link.server;
    assert_refused(throng_server_watch(server, 64, throng_whole_space(0)), THRONG_LIMIT, "0 to 63");
    assert_refused(throng_server_unwatch(server, 64), THRONG_LIMIT, "0 to 63");
    assert_refused(throng_server_watch(server, 0, throng_rectangle(0, 0, 2, 1, 1)), THRONG_INVALID,
                   "y runs from 2 to 1");
    assert_refused(throng_server_watch(server, 0, throng_rectangle(0, NAN, 0, 1, 1)),
                   THRONG_INVALID, "x runs from nan");

    uint8_t fields[(MAX_REGIONS + 1) * REGION_BYTES] = {0};
    assert_watch_fails(fields, sizeof fields, "up to 64 regions");
    assert_watch_fails(fields, REGION_BYTES + 1, "up to 64 regions");
    put_f64(fields + 4, 1);
    assert_watch_fails(fields, REGION_BYTES, "x runs from 1 to 0");
}

/* All that a new watcher is sent, with each kind of record and of part. */
static struct buffer overhear(void)
{
    struct throng_server *theirs = holder->link.server;
    throng_actor cart = side_spawn(holder, 1, 1), other = side_spawn(holder, 2, 2);
    assert_ok(throng_server_set_item(theirs, cart, CARGO, throng_uint(3), throng_bytes("hay", 3)));
    assert_ok(throng_server_set_trait(theirs, cart, THRONG_TRAIT_GROUPS, throng_uint(2)));
    commit(&holder->link);
    watch_square(watcher, 0, 10);
    assert_ok(throng_server_commit(watcher->link.server));
    carry_up(&watcher->link);
    set(cart, NAME, throng_string("wain"));
    assert_ok(throng_server_destroy_actor(theirs, other));
    commit(&holder->link);

    struct buffer heard = {0};
    const uint8_t *data = session_output(watcher->link.session, &(size_t){0});
    struct reader stream = reader_of(data, bytes_for(watcher)), fields;
    for (enum feed_type type; feed_cut(&stream, SIZE_MAX, &type, &fields) == FEED_CUT_WHOLE;)
        if (type == FEED_NEIGHBOURS)
            cr_assert(buffer_append(&heard, fields.at - FEED_HEADER_BYTES,
                                    FEED_HEADER_BYTES + reader_left(&fields)));
    return heard;
}

/* Gives them to a new server, whose allocation after `spared` others fails. */
static enum throng_status replay(const struct buffer *messages, long spared)
{
    struct throng_server_options options = {.name = "d", .allocator = heap_allocator};
    struct simulation link = {throng_server_create(&options, NULL),
                              .session = session_create(world, NULL, NULL)};
    assert(throng_server_watch(link.server, 0, throng_whole_space(9)) == THRONG_OK);
    settle(&link);
    fail_allocation(spared);
    enum throng_status status = throng_server_receive(link.server, messages->data, messages->size);
    assert(stop_failing() == (status == THRONG_NO_MEMORY));
    uint32_t cursor = 0;
    for (uint64_t each; (each = throng_server_next_neighbour(link.server, &cursor));) {
        for (int property = 0; property < STANDING; property++)
            throng_server_get(link.server, each, property);
        throng_server_next_item(link.server, each, CARGO, &(uint32_t){0}, &(struct throng_item){0});
    }
    throng_server_destroy(link.server);
    session_destroy(link.session);
    assert(heap_blocks() == 0);
    return status;
}

Test(neighbours, damaged_messages_and_a_lack_of_memory_only_end_the_server)
{
    struct buffer heard = overhear();
    struct random random = random_from_number(9);
    long spared = 0;
    while (replay(&heard, spared) == THRONG_NO_MEMORY)
        spared++;
    cr_assert_geq(spared, 8);
    size_t refused = 0;
    for (size_t round = 0; round < 3 * heard.size; round++) {
        uint8_t *byte = &heard.data[round % heard.size], was = *byte;
        *byte ^= (uint8_t)(round < heard.size ? 1 : 1 + pick(&random, 255));
        refused += replay(&heard, -1) == THRONG_INVALID;
        *byte = was;
    }
    cr_assert_gt(refused, heard.size / 2);
    buffer_free(&heard);
}
