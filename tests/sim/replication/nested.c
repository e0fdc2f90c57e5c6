/* Structs and arrays, and the references within them and within bulk. */
#include "tests/sim/rig/story.h"

enum {
    ORDER = GAME_PROPERTIES, /* a struct: a number, and an array of actors */
    ROSTER,                  /* an array of actors that is bulk */
    THREATS,                 /* a collection of such structs */
};

static const struct throng_property_spec reference = {.type = THRONG_TYPE_ACTOR};
static const struct throng_property_spec order_fields[] = {
    {"code", .type = THRONG_TYPE_UINT8},
    {"whom", THRONG_TYPE_ARRAY, .element = &reference, .max_count = 3},
};
static const struct throng_property_spec order = {"order", THRONG_TYPE_STRUCT, .field_count = 2,
                                                  order_fields};

static throng_actor chief, wolf;

static void start(void)
{
    const struct throng_property_spec key = {.type = THRONG_TYPE_UINT8};
    const struct throng_property_spec properties[] = {
        order,
        {"roster", THRONG_TYPE_ARRAY, .element = &reference, .max_count = 500},
        {"threats", THRONG_TYPE_COLLECTION, .element = &order, .key = &key, .max_count = 4},
    };
    const struct throng_rpc_spec command = {"command", THRONG_RPC_MULTICAST, true, &order, 1};
    story_start();
    const struct throng_class *cls = story_class(
        (struct throng_class_spec){.properties = properties, COUNT_OF(properties), &command, 1});
    cr_assert(!throng_class_is_bulk(cls, ORDER) && throng_class_is_bulk(cls, ROSTER));
    chief = spawn_named(cls, "chief");
    HEARS(ann, "spawn chief, update chief roster");
    wolf = spawn_named(plain, "wolf");
}

TestSuite(nested, .init = start, .fini = story_stop);

/* They last until the next use. */
static struct throng_value twice(throng_actor actor)
{
    static struct throng_value actors[2];
    actors[0] = actors[1] = throng_reference(actor);
    return throng_list(actors, 2);
}

static struct throng_value order_about(uint8_t code, throng_actor actor)
{
    static struct throng_value fields[2];
    fields[0] = throng_uint(code);
    fields[1] = twice(actor);
    return throng_list(fields, 2);
}

static void expect_order(struct throng_value seen, uint8_t code, throng_actor actor)
{
    struct throng_value whom = throng_list_at(&seen, 1);
    cr_assert_eq(throng_list_at(&seen, 0).as.natural, code);
    cr_assert_eq(whom.as.list.count, 2);
    cr_assert_eq(throng_list_at(&whom, 1).as.actor, throng_server_guid(rig->server, actor));
}

Test(nested, a_handle_becomes_a_netguid_at_any_depth_in_the_frame_of_its_spawn)
{
    struct throng_item item;
    game_set(rig, chief, ORDER, order_about(1, wolf));
    game_set(rig, chief, ROSTER, twice(wolf));
    set_item(chief, THREATS, 1, order_about(2, wolf));
    HEARS_ALL(ann, "spawn wolf, update chief order roster, add chief threats 1, "
                   "resolve chief order wolf, resolve chief roster wolf, "
                   "resolve chief threats wolf");
    expect_order(value_seen(ann, chief, ORDER), 1, wolf);
    cr_assert(throng_replica_find_item(game_replica(ann, chief), THREATS, throng_uint(1), &item));
    expect_order(item.value, 2, wolf);
}

#define ALL_RESOLVE(target)                                                           \
    "resolve chief order " target ", resolve chief roster " target ", resolve chief " \
    "threats " target

Test(nested, references_follow_their_target_with_one_callback_for_each_property)
{
    hide_from(wolf, ann, true);
    game_set(rig, chief, ORDER, order_about(1, wolf));
    HEARS(ann, "update chief order");
    game_set(rig, chief, ROSTER, twice(wolf));
    HEARS(ann, "update chief roster");
    set_item(chief, THREATS, 1, order_about(1, wolf));
    set_item(chief, THREATS, 2, order_about(2, wolf));
    HEARS(ann, "add chief threats 1, add chief threats 2");

    for (int turn = 0; turn < 2; turn++) {
        hide_from(wolf, ann, false);
        HEARS_ALL(ann, "spawn wolf, " ALL_RESOLVE("wolf"));
        if (turn == 0) {
            hide_from(wolf, ann, true);
            HEARS_ALL(ann, "despawn wolf irrelevant, " ALL_RESOLVE("none"));
        }
    }
    destroy(wolf);
    HEARS_ALL(ann, "despawn wolf destroyed, " ALL_RESOLVE("none"));
}

Test(nested, a_reference_is_followed_for_as_long_as_any_part_names_it)
{
    HEARS(ann, "spawn wolf");
    game_set(rig, chief, ORDER, order_about(1, wolf));
    HEARS(ann, "update chief order, resolve chief order wolf");
    game_set(rig, chief, ORDER, order_about(2, wolf));
    HEARS(ann, "update chief order");
    game_set(rig, chief, ORDER, order_about(2, 0));
    HEARS(ann, "update chief order");

    set_item(chief, THREATS, 1, order_about(1, wolf));
    HEARS(ann, "add chief threats 1, resolve chief threats wolf");
    set_item(chief, THREATS, 2, order_about(2, wolf));
    HEARS(ann, "add chief threats 2");
    expect_ok(throng_server_remove_item(rig->server, chief, THREATS, throng_uint(1)));
    HEARS(ann, "remove chief threats 1");
    destroy(wolf);
    HEARS(ann, "despawn wolf destroyed, resolve chief threats none");
}

static void expect_the_command(void *user, struct throng_replica *replica, int rpc,
                               const struct throng_value *args, size_t count)
{
    (void)replica;
    cr_assert(rpc == RPC_COUNT && count == 1);
    expect_order(args[0], 3, wolf);
    transcript_add(user, "obey");
}

Test(nested, an_rpcs_argument_may_be_a_struct_that_names_an_absent_actor)
{
    destroy(wolf);
    struct player *cat =
        story_join(9, (struct throng_client_callbacks){.called = expect_the_command});
    wolf = game_spawn(rig, plain, FAR, 0);
    struct throng_value argument = order_about(3, wolf);
    expect_ok(throng_server_call(rig->server, chief, RPC_COUNT, &argument, 1));
    HEARS(cat, "obey");
}
