#include "tests/fuzz/drama.h"

#include "protocol/base/text.h"

/* Classes ------------------------------------------------------------------------------------- */

/* clang-format off */
enum { POSITION, HEALTH, TARGET, YAW, ALIVE, KARMA, STANCE, SPEED, MASS, AIM, TURN, NAME, BADGE,
       MESH, HAND, RUNES, BAG, TITLES, STORY };
enum { OFFER, POINT, TELL, BANG };

#define LIST(name, count_name, ...) .name = (const struct throng_property_spec[]){__VA_ARGS__}, \
    .count_name = COUNT_OF(((const struct throng_property_spec[]){__VA_ARGS__}))
#define SPEC(...) (&(const struct throng_property_spec){__VA_ARGS__})
#define STACK .type = THRONG_TYPE_STRUCT, LIST(fields, field_count, \
    {"item", .type = THRONG_TYPE_ASSET}, {"maker", .type = THRONG_TYPE_ACTOR}, \
    {"note", THRONG_TYPE_STRING, .max_bytes = 8})

static const struct throng_class_spec crate = {
    "/Crate", .adaptive = true, .nearest = 2, .bands = {{30, 10}}, .relevant_timeout_s = 0.05,
    LIST(properties, property_count,
         {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION, .precision = 0.01},
         {"health", THRONG_TYPE_UINT16, .min = 0, .max = 1000},
         {"target", .type = THRONG_TYPE_ACTOR})};

/* They make the hero's layout longer than one part. */
#define LONG(name) name "_with_a_name_that_goes_on_for_as_long_as_a_name_can_well_go"
static const char *const stances[] = {"up", "low", LONG("a"), LONG("b"), LONG("c"), LONG("d"),
                                      LONG("e"), LONG("f"), LONG("g")};

static const struct throng_rpc_spec hero_rpcs[] = {
    {"offer", THRONG_RPC_SERVER, true,
     LIST(args, arg_count, {"partner", .type = THRONG_TYPE_ACTOR},
          {"goods", THRONG_TYPE_ARRAY, .max_count = 4, .element = SPEC(STACK)},
          {"words", THRONG_TYPE_STRING, .max_bytes = 400})},
    {"point", THRONG_RPC_SERVER, false, LIST(args, arg_count, {"at", .type = THRONG_TYPE_VEC3})},
    {"tell", THRONG_RPC_OWNER, true,
     LIST(args, arg_count, {"words", THRONG_TYPE_STRING, .max_bytes = 400})},
    {"bang", THRONG_RPC_MULTICAST, false, LIST(args, arg_count, {"with", STACK})},
};

static const struct throng_class_spec hero = {
    "/Hero", .extends = "/Crate", .rpcs = hero_rpcs, .rpc_count = COUNT_OF(hero_rpcs),
    LIST(properties, property_count,
         {"yaw", THRONG_TYPE_ANGLE, .role = THRONG_ROLE_FACING, .bits = 8},
         {"alive", THRONG_TYPE_BOOL, .condition = THRONG_CONDITION_OWNER_ONLY},
         {"karma", THRONG_TYPE_INT64, .condition = THRONG_CONDITION_INITIAL_OR_OWNER},
         {"stance", THRONG_TYPE_ENUM, .values = stances, .value_count = COUNT_OF(stances)},
         {"speed", THRONG_TYPE_FLOAT, .precision = 0.5, .min = 0, .max = 120},
         {"mass", THRONG_TYPE_DOUBLE, .condition = THRONG_CONDITION_CUSTOM},
         {"aim", .type = THRONG_TYPE_NORMAL},
         {"turn", THRONG_TYPE_QUAT, .condition = THRONG_CONDITION_SIMULATED_ONLY},
         {"name", THRONG_TYPE_STRING, .max_bytes = 20},
         {"badge", THRONG_TYPE_BYTES, .max_bytes = 4, .condition = THRONG_CONDITION_GROUP_ONLY},
         {"mesh", .type = THRONG_TYPE_ASSET},
         {"hand", STACK},
         {"runes", THRONG_TYPE_ARRAY, .count = 2, .element = SPEC(.type = THRONG_TYPE_INT8)},
         {"bag", THRONG_TYPE_COLLECTION, .max_count = 8, .key = SPEC(.type = THRONG_TYPE_UINT16),
          .element = SPEC(STACK), .condition = THRONG_CONDITION_OWNER_ONLY},
         {"titles", THRONG_TYPE_COLLECTION, .max_count = 4,
          .key = SPEC(.type = THRONG_TYPE_STRING, .max_bytes = 8)},
         {"story", THRONG_TYPE_STRING, .max_bytes = 2000})};

static const struct throng_class_spec tool = {
    "/Tool", .rpcs = &hero_rpcs[TELL], .rpc_count = 1,
    LIST(properties, property_count, {"wear", .type = THRONG_TYPE_UINT32})};
static const struct throng_class_spec arrow = {
    "/Arrow", .temporary = true,
    LIST(properties, property_count, {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION})};

static const struct throng_named_value statue[] = {
    {"health", {THRONG_KIND_UINT, {.natural = 60}}},
    {"mesh", {THRONG_KIND_STRING, {.span = {"/Stone", 6}}}}};
static const struct throng_placement placements[] = {
    {"a", "/Hero", statue, COUNT_OF(statue)}, {"b", .class_path = "/Crate"}};
const struct throng_level_spec drama_level = {"/Docks", placements, COUNT_OF(placements)};
/* clang-format on */

struct drama drama_begin(struct throng_server *server)
{
    struct drama drama = {server, .crate_class = throng_server_add_class(server, &crate)};
    drama.hero_class = throng_server_add_class(server, &hero);
    drama.tool_class = throng_server_add_class(server, &tool);
    drama.arrow_class = throng_server_add_class(server, &arrow);
    cr_assert(drama.hero_class && drama.tool_class && drama.arrow_class, "%s",
              throng_server_error(server));
    return drama;
}

/* Acts: each returns nonzero if a call failed ------------------------------------------------- */

#define STACK_VALUE(item, maker)                                                      \
    throng_list((struct throng_value[]){throng_string(item), throng_reference(maker), \
                                        throng_string("new")},                        \
                3)

/* More than one fragment. */
static struct throng_value long_words(void)
{
    static char words[FRAGMENT_BYTES + 10];
    return throng_string(memset(words, 'w', sizeof words - 1));
}

static unsigned spawn_cast(struct drama *drama, struct throng_server *server)
{
    drama->hero = throng_server_spawn(server, drama->hero_class, LEAD_ID);
    drama->crate = throng_server_spawn(server, drama->crate_class, THRONG_NO_CLIENT);
    drama->tool = throng_server_spawn_subobject(server, drama->tool_class, drama->hero);
    return !drama->crate + !drama->tool + throng_server_view_actor(server, LEAD_ID, drama->hero) +
           throng_server_view_point(server, EXTRA_ID, 1, 2, 0, 90) +
           throng_server_add_level(server, &drama_level, 0, drama->placed);
}

static unsigned write_core(struct drama *drama, struct throng_server *server)
{
    const struct throng_value runes[] = {throng_int(-3), throng_int(9)};
    /* clang-format off */
    const struct throng_value values[] = {
        throng_vec3(drama->acts_played, 2, 3), throng_uint(70), throng_reference(drama->crate),
        throng_real(45), throng_bool(true), throng_int(-5), throng_string("low"), throng_real(7),
        throng_real(80.5), throng_vec3(0, 1, 0), throng_quat(0, 1, 0, 0), throng_string("Åsa"),
        throng_bytes("\1\2", 2), throng_string("/Mesh"), STACK_VALUE("/Axe", drama->crate),
        throng_list(runes, COUNT_OF(runes))};
    /* clang-format on */
    unsigned failed = 0;
    for (int property = 0; property < (int)COUNT_OF(values); property++)
        failed += throng_server_set(server, drama->hero, property, values[property]);
    return failed;
}

static unsigned write_bulk(struct drama *drama, struct throng_server *server)
{
    return throng_server_set_item(server, drama->hero, BAG, throng_uint(drama->acts_played),
                                  STACK_VALUE("/Gem", drama->crate)) +
           throng_server_set_item(server, drama->hero, TITLES, throng_string("sir"),
                                  (struct throng_value){0}) +
           throng_server_set(server, drama->hero, STORY, long_words());
}

static unsigned call(struct drama *drama, struct throng_server *server)
{
    struct throng_value words = long_words(), with = STACK_VALUE("/Gun", drama->hero);
    return throng_server_call(server, drama->hero, TELL, &words, 1) +
           throng_server_call(server, drama->tool, 0, &words, 1) +
           throng_server_call(server, drama->hero, BANG, &with, 1) +
           !throng_server_spawn(server, drama->arrow_class, THRONG_NO_CLIENT);
}

static unsigned move(struct drama *drama, struct throng_server *server)
{
    struct throng_value there = throng_vec3(drama->acts_played, 3, 3);
    return throng_server_set(server, drama->hero, POSITION, there) +
           throng_server_set(server, drama->crate, POSITION, there) +
           throng_server_set(server, drama->placed[0], POSITION, there) +
           throng_server_set(server, drama->tool, 0, throng_uint(drama->acts_played));
}

static unsigned change_rules(struct drama *drama, struct throng_server *server)
{
    throng_actor actor = drama->hero;
    return throng_server_set_trait(server, actor, THRONG_TRAIT_AUTONOMOUS, throng_bool(true)) +
           throng_server_set_trait(server, actor, THRONG_TRAIT_CUSTOM, throng_bool(true)) +
           throng_server_set_trait(server, actor, THRONG_TRAIT_SECRET_GROUPS, throng_uint(1)) +
           throng_server_set_trait(server, drama->crate, THRONG_TRAIT_PARENT,
                                   throng_reference(actor)) +
           throng_server_set_client_trait(server, LEAD_ID, THRONG_CLIENT_TRAIT_GROUPS,
                                          throng_uint(1)) +
           throng_server_set_client_trait(server, EXTRA_ID, THRONG_CLIENT_TRAIT_RATE,
                                          throng_uint(LOWEST_RATE_BYTES_PER_S)) +
           throng_server_hide(server, drama->placed[0], LEAD_ID, true) +
           throng_server_force_update(server, actor) + throng_server_sleep(server, drama->crate);
}

static unsigned take_away(struct drama *drama, struct throng_server *server)
{
    return throng_server_remove_item(server, drama->hero, TITLES, throng_string("sir")) +
           throng_server_clear_items(server, drama->hero, BAG) +
           throng_server_destroy_actor(server, drama->placed[1]) +
           throng_server_tear_off(server, drama->crate);
}

static unsigned change_hands(struct drama *drama, struct throng_server *server)
{
    struct throng_value words = throng_string("bye");
    return throng_server_call(server, drama->tool, 0, &words, 1) +
           throng_server_set_owner(server, drama->hero, EXTRA_ID) +
           throng_server_destroy_actor(server, drama->tool);
}

static unsigned change_space(struct drama *drama, struct throng_server *server)
{
    return throng_server_admit(server, LEAD_ID, drama->acts_played % 3 + 1) +
           throng_server_remove_level(server, drama_level.name, 0);
}

static unsigned end(struct drama *drama, struct throng_server *server)
{
    return throng_server_destroy_actor(server, drama->hero) +
           throng_server_refuse(server, LEAD_ID, "the end");
}

bool drama_act(struct drama *drama, unsigned act)
{
    static unsigned (*const acts[DRAMA_ACTS])(struct drama *, struct throng_server *) = {
        spawn_cast,   write_core, write_bulk,   call,         move,
        change_rules, take_away,  change_hands, change_space, end};
    drama->acts_played++;
    unsigned failed = acts[act % DRAMA_ACTS](drama, drama->server);
    return throng_server_commit(drama->server) == THRONG_OK && !failed;
}

/* Clients ------------------------------------------------------------------------------------- */

void drama_speak(struct throng_client *client)
{
    for (struct throng_replica *at = NULL; (at = throng_client_next(client, at));) {
        struct throng_value goods = STACK_VALUE("/Gem", 0), point = throng_vec3(1, 2, 3);
        struct throng_value offer[] = {throng_reference(throng_replica_guid(at)),
                                       throng_list(&goods, 1), long_words()};
        throng_client_call(client, at, OFFER, offer, COUNT_OF(offer), NULL);
        throng_client_call(client, at, POINT, &point, 1, NULL);
    }
    throng_client_input(client, "jump", 4, NULL);
}

struct player *drama_join(struct rig *rig, uint64_t client_id, struct throng_client_options options)
{
    struct player *player = rig_dial_with(rig, client_id, options);
    if (client_id == LEAD_ID)
        cr_assert_eq(throng_client_load_level(player->client, &drama_level, NULL), THRONG_OK);
    cr_assert_eq(rig_await(player), THRONG_DISCONNECT_NONE);
    return player;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a type may nest */
void read_whole_value(struct throng_value value)
{
    if (value.kind == THRONG_KIND_STRING)
        cr_assert(text_is_utf8(value.as.span.data, value.as.span.size), "a string is not UTF-8");
    for (size_t i = 0; value.kind == THRONG_KIND_BYTES && i < value.as.span.size; i++)
        (void)((const volatile char *)value.as.span.data)[i];
    for (size_t i = 0; value.kind == THRONG_KIND_LIST && i < min_u64(value.as.list.count, 64); i++)
        read_whole_value(throng_list_at(&value, i));
}
