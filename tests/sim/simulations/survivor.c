#include "tests/sim/simulations/survivor.h"

#include <inttypes.h>

static const struct throng_named_value names[PLACEMENTS] = {
    {"name", {THRONG_KIND_STRING, .as.span = {"door", 4}}},
    {"name", {THRONG_KIND_STRING, .as.span = {"gate", 4}}},
    {"name", {THRONG_KIND_STRING, .as.span = {"well", 4}}},
};
static const struct throng_placement placements[PLACEMENTS] = {
    {"door", PAWN, &names[0], 1}, {"gate", PAWN, &names[1], 1}, {"well", PAWN, &names[2], 1}};
const struct throng_level_spec keep = {"Keep", placements, PLACEMENTS};

struct cast cast;

uint64_t health_of(throng_actor actor)
{
    return throng_server_get(rig->server, actor, HEALTH).as.natural;
}

uint64_t item_seen(const struct player *player, throng_actor actor, int property, uint64_t key)
{
    struct throng_item item;
    return throng_replica_find_item(game_replica(player, actor), property, throng_uint(key), &item)
               ? item.value.as.natural
               : 0;
}

/* The simulation's callbacks ------------------------------------------------------------------ */

static void on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                      const struct throng_value *args, size_t count)
{
    (void)client_id;
    game_set(user, actor, HEALTH,
             throng_uint(health_of(actor) + call_from(rpc, args, count).number));
}

static void on_joined(void *user, uint64_t client_id, const uint8_t *user_data)
{
    (void)user, (void)user_data;
    transcript_add(SIMULATION, "joined %" PRIu64, client_id);
}

static void on_left(void *user, uint64_t client_id, enum throng_disconnect_reason reason)
{
    (void)user;
    transcript_add(SIMULATION, "left %" PRIu64 " %s", client_id,
                   throng_disconnect_reason_name(reason));
}

static void on_lost(void *user, throng_actor actor, enum throng_status why)
{
    (void)user, (void)actor;
    transcript_add(SIMULATION, "lost %s", throng_status_name(why));
}

static void on_recovered(void *user, throng_actor actor)
{
    struct throng_value name = throng_server_get(((struct rig *)user)->server, actor, NAME);
    transcript_add(SIMULATION, "recovered %.*s", (int)name.as.span.size, name.as.span.data);
}

static void on_greeted(void *user)
{
    (void)user;
    transcript_add(SIMULATION, "greeted");
}

static void on_renumbered(void *user)
{
    (void)user;
    transcript_add(SIMULATION, "renumbered");
}

static void on_state_changed(void *user, enum throng_server_state state, const char *why)
{
    static const char *const words[] = {"connecting", "attached", "away", "restoring", "ended"};
    (void)user;
    cr_assert_eq(*why != 0, state == THRONG_SERVER_AWAY || state == THRONG_SERVER_ENDED);
    transcript_add(SIMULATION, "%s", words[state]);
}

/* The game ------------------------------------------------------------------------------------ */

const struct throng_class *survivor_add_classes(void)
{
    static const struct throng_property_spec number = {.type = THRONG_TYPE_UINT32};
    static const struct throng_property_spec properties[] = {
        {"birthplace", THRONG_TYPE_UINT32, .condition = THRONG_CONDITION_INITIAL_ONLY},
        {"skin", .type = THRONG_TYPE_ASSET},
        {"bag", THRONG_TYPE_COLLECTION, .key = &number, .element = &number, .max_count = 8},
        {"dowry", THRONG_TYPE_COLLECTION, .condition = THRONG_CONDITION_INITIAL_ONLY,
         .key = &number, .element = &number, .max_count = 8},
    };
    plain = calls_class((struct throng_class_spec){.path = PAWN});
    return story_class((struct throng_class_spec){"/Test/Hero", .properties = properties,
                                                  .property_count = COUNT_OF(properties)});
}

struct player *survivor_join(uint64_t client_id)
{
    struct throng_client_options options = {0};
    transcript_listen(&options.callbacks);
    struct player *player = rig_dial_with(rig, client_id, options);
    player->up = player->down = (struct path){.loss = 0.1, .delay_ms = 20, .jitter_ms = 10};
    cr_assert_eq(throng_client_load_level(player->client, &keep, NULL), THRONG_OK);
    for (int ms = 0; !throng_client_is_synced(player->client); ms++) {
        cr_assert_lt(ms, 20000);
        rig_run_ms(rig, 1);
    }
    rig_run_ms(rig, 500);
    transcript_forget(player);
    transcript_forget(SIMULATION);
    return player;
}

/* Its initial values change in a later commit, and the gate is destroyed. */
static void make_cast(const struct throng_class *hero)
{
    expect_ok(throng_server_add_level(rig->server, &keep, 0, cast.placed));
    cast.hero = spawn_named(hero, "hero");
    cast.shield = spawn_within(cast.hero, plain, "shield");
    cast.spy = spawn_named(plain, "spy");
    game_set(rig, cast.hero, BIRTHPLACE, throng_uint(1));
    game_set(rig, cast.hero, SKIN, throng_string("/Skins/Oak"));
    game_set(rig, cast.hero, TARGET, throng_reference(cast.spy));
    set_item(cast.hero, BAG, 1, throng_uint(10));
    set_item(cast.hero, DOWRY, 1, throng_uint(11));
    give_trait(cast.spy, THRONG_TRAIT_PARENT, cast.hero);
    give_trait(cast.hero, THRONG_TRAIT_GROUPS, 2);
    expect_ok(throng_server_set_owner(rig->server, cast.hero, 7));
    expect_ok(throng_server_hide(rig->server, cast.spy, 8, true));
    expect_ok(throng_server_view_actor(rig->server, 7, cast.hero));
    expect_ok(throng_server_view_point(rig->server, 8, 3, 0, 0, 90));
    for (uint64_t id = 7; id <= 8; id++)
        expect_ok(throng_server_set_client_trait(rig->server, id, THRONG_CLIENT_TRAIT_GROUPS,
                                                 throng_uint(2)));
    rig_frame(rig);
    game_set(rig, cast.hero, BIRTHPLACE, throng_uint(2));
    expect_ok(throng_server_clear_items(rig->server, cast.hero, DOWRY));
    set_item(cast.hero, DOWRY, 2, throng_uint(22));
    game_set(rig, cast.placed[0], HEALTH, throng_uint(5));
    destroy(cast.placed[1]);
    rig_frame(rig);
}

void survivor_start(void)
{
    struct rig_options options = rig_defaults();
    options.callbacks = (struct throng_server_callbacks){.joined = on_joined,
                                                         .left = on_left,
                                                         .lost = on_lost,
                                                         .called = on_called,
                                                         .recovered = on_recovered,
                                                         .greeted = on_greeted,
                                                         .state_changed = on_state_changed,
                                                         .renumbered = on_renumbered};
    story_start_alone(options);
    make_cast(survivor_add_classes());
    ann = survivor_join(7);
    bob = survivor_join(8);
}

void take_up(size_t up_bytes)
{
    rig_replace_simulation(rig, up_bytes, THRONG_START_TAKE_UP);
    survivor_add_classes();
    rig_mend_feed(rig);
}
