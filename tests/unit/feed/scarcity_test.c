/* Two simulations stall, watch, hand over and restore, while each allocation fails in turn. */
#include "tests/unit/feed/rig.h"
#include "tests/unit/hooks.h"

#define SPEC(...) (&(const struct throng_property_spec){__VA_ARGS__})

enum {
    LIVERY = TARGET + 1,
    CARGO,
    LOG,
};

enum {
    DRIVER = 7,
    STALLED_FRAMES = 6,
    LOG_BYTES = 3000,
};

static const struct throng_property_spec cart_properties[] = {
    {"livery", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_ONLY},
    {"cargo", THRONG_TYPE_COLLECTION, .key = SPEC(.type = THRONG_TYPE_UINT8),
     .element = SPEC(.type = THRONG_TYPE_ASSET), .max_count = 9},
    {"log", THRONG_TYPE_BYTES, .max_bytes = LOG_BYTES},
};
static const struct throng_class_spec cart_spec = {
    "/Cart",
    .properties = cart_properties,
    .property_count = COUNT_OF(cart_properties),
    .rpcs = &(const struct throng_rpc_spec){"creak", THRONG_RPC_OWNER, .reliable = true},
    .rpc_count = 1,
    .extends = "/Crate",
};

static struct side {
    const char *name;
    struct throng_server *server;
    struct session *session;
} sides[] = {{.name = "east"}, {.name = "west"}};
static struct side *const east = &sides[0], *const west = &sides[1];

static uint64_t cart_guid;
static bool has_failed;

static void note_lack(const struct side *side)
{
    assert_mentions(throng_server_error(side->server), "out of memory");
    cr_assert(stop_failing(), "%s lacks memory, and none was refused", side->name);
    has_failed = true;
}

/* A call that lacks memory changes nothing, so it works when it is made again. */
#define PERSIST(side, call, ...)                                             \
    while (throng_server_##call((side)->server, ##__VA_ARGS__) != THRONG_OK) \
    note_lack(side)

/* False if a server has ended. */
static bool carry(void)
{
    for (size_t moved = 1; moved;) {
        moved = 0;
        for (struct side *side = east; side <= west; side++) {
            size_t up, down;
            const void *data = throng_server_output(side->server, &up);
            session_receive(side->session, data, up, rig_now_us(NULL));
            throng_server_sent(side->server, up);
            cr_assert_null(session_failure(side->session));
            data = session_output(side->session, &down);
            if (throng_server_receive(side->server, data, down) != THRONG_OK) {
                note_lack(side);
                return false;
            }
            session_sent(side->session, down);
            moved += up + down;
        }
    }
    return true;
}

static void start(struct side *side, enum throng_start how)
{
    struct throng_server_options options = {
        .name = side->name, .start = how, .allocator = heap_allocator};
    side->server = throng_server_create(&options, NULL);
    side->session = session_create(world, NULL, NULL);
}

static void hang_up(struct side *side)
{
    session_hang_up(side->session);
    session_destroy(side->session);
}

static void start_world(void)
{
    rig_seed++;
    rig_start_small();
    rig_join(DRIVER);
}

/* The play ------------------------------------------------------------------------------------ */

static throng_actor build_cart(void)
{
    const struct throng_class *cls;
    throng_actor cart;
    while (!(cls = throng_server_add_class(east->server, &cart_spec)))
        note_lack(east);
    while (!(cart = throng_server_spawn(east->server, cls, DRIVER)))
        note_lack(east);
    while (!throng_server_spawn_subobject(east->server, cls, cart))
        note_lack(east);
    PERSIST(east, set, cart, LIVERY, throng_uint(1));
    PERSIST(east, hide, cart, DRIVER + 1, true);
    PERSIST(east, commit);
    PERSIST(west, watch, 0, throng_whole_space(0));
    PERSIST(west, commit);
    return cart;
}

/* Nothing is carried meanwhile, so the commits merge. */
static void load_cart(throng_actor cart)
{
    static const char *const goods[STALLED_FRAMES] = {"/A", "/B", "/C", "/D", "/E", "/F"};
    static const uint8_t log[LOG_BYTES];
    for (unsigned frame = 0; frame < STALLED_FRAMES; frame++) {
        PERSIST(east, set_item, cart, CARGO, throng_uint(frame), throng_string(goods[frame]));
        PERSIST(east, set, cart, LOG, throng_bytes(log, LOG_BYTES / (STALLED_FRAMES - frame)));
        PERSIST(east, call, cart, 0, NULL, 0);
        if (frame == 1)
            PERSIST(east, clear_items, cart, CARGO);
        PERSIST(east, set_trait, cart, THRONG_TRAIT_GROUPS, throng_uint(frame));
        PERSIST(east, commit);
    }
    PERSIST(east, remove_item, cart, CARGO, throng_uint(2));
    PERSIST(east, set, cart, LIVERY, throng_uint(2));
    PERSIST(east, commit);
}

static bool hand_over(void)
{
    throng_actor cart = build_cart();
    if (!carry())
        return false;
    cart_guid = throng_server_guid(east->server, cart);
    load_cart(cart);
    PERSIST(east, hand_over, cart, west->name);
    PERSIST(east, commit);
    if (!carry())
        return false;

    PERSIST(west, set, throng_server_find(west->server, cart_guid), HEALTH, throng_int(40));
    PERSIST(west, commit);
    hang_up(west);
    west->session = session_create(world, NULL, NULL);
    PERSIST(west, cut);
    return carry();
}

static bool restore(void)
{
    for (struct side *side = east; side <= west; side++)
        hang_up(side);
    rig_stop();
    start_world();
    for (struct side *side = east; side <= west; side++) {
        side->session = session_create(world, NULL, NULL);
        PERSIST(side, cut);
    }
    return carry();
}

static void expect_whole_cart(void)
{
    throng_actor cart = throng_server_find(west->server, cart_guid);
    cr_assert(cart && !throng_server_has_authority(east->server, cart_guid));
    cr_assert_eq(world_status(world).actors, 2);
    cr_assert_eq(rig_value(cart_guid, HEALTH).as.integer, 40);
    cr_assert_eq(rig_value(cart_guid, LOG).as.span.size, LOG_BYTES);
    cr_assert_eq(throng_server_get(west->server, cart, LIVERY).as.natural, 2);
    cr_assert_eq(throng_server_item_count(west->server, cart, CARGO), STALLED_FRAMES - 3);
    cr_assert_eq(throng_server_trait(west->server, cart, THRONG_TRAIT_GROUPS).as.natural,
                 STALLED_FRAMES - 1);
}

/* As a game would, whose process has ended for lack of memory. */
static void expect_one_holder_after_taking_up(void)
{
    for (struct side *side = east; side <= west; side++) {
        if (throng_server_state(side->server) != THRONG_SERVER_ENDED)
            continue;
        hang_up(side);
        throng_server_destroy(side->server);
        start(side, THRONG_START_TAKE_UP);
    }
    cr_assert(carry());
    cr_assert_eq(world_status(world).actors, 2);
    if (cart_guid)
        cr_assert_eq(throng_server_has_authority(east->server, cart_guid) +
                         throng_server_has_authority(west->server, cart_guid),
                     1);
}

Test(scarcity, a_call_can_be_made_again_and_no_actor_is_lost_or_held_twice)
{
    long nth = 0, endings = 0;
    do {
        has_failed = false;
        cart_guid = 0;
        start_world();
        start(east, THRONG_START_FRESH);
        start(west, THRONG_START_FRESH);
        cr_assert(carry());
        fail_allocation(nth++);
        if (!hand_over()) {
            expect_one_holder_after_taking_up();
            endings++;
        } else if (restore()) {
            expect_whole_cart();
        }
        has_failed |= stop_failing();
        for (struct side *side = east; side <= west; side++) {
            throng_server_destroy(side->server);
            hang_up(side);
        }
        rig_stop();
        cr_assert_eq(heap_blocks(), 0);
    } while (has_failed);
    cr_assert(endings > 10 && nth > endings + 20, "%ld of %ld ended", endings, nth);
}
