/*
 * A game on the header of every.yaml. `typed play ADDRESS` plays on a daemon whose schema has grown
 * since, and prints the errors that it is meant to get. `typed check SCHEMA` prints how the
 * header's hero differs from that file's, and `typed tokens` how bad tokens are refused.
 */
#include <throng/token.h>

#include "control/daemon/schema.h"
#include "tests/system/examples/stage.h"

struct story {
    struct stage stage;
    struct every_hero hero;
    struct every_flat flat;
    throng_actor actor, flat_actor;
    struct throng_replica *replica;
};

/* Quantising changes none of these. */
#define SCALARS                                                                           \
    true, INT8_MIN, INT16_MIN, INT32_MIN, INT64_MIN, UINT8_MAX, UINT16_MAX, UINT32_MAX,   \
        UINT64_MAX, 2, 0.1F, 0.1, {1.25F, -2, 3}, {999999999.875, -1, 0}, {0, -1, 0}, 90, \
        {0, 1, 0, 0}, "héll", {{1, 0, 2}, 3}, 0, "/Mesh"

static const struct every_scalars scalars = {SCALARS};

/* It has more values than fit without the heap. */
static const struct every_shapes shapes = {
    .grid = {{1, -2, 3}, {-4, 5, -6}},
    .paths = {{{{{1, 2, 3}, [19] = {4, 5, 6}}, 20}, {{{7, 8, 9}}, 1}, {.count = 19}}, 3},
    .blobs = {{{0, 9}, 2}, {{5, 4, 3, 2, 1}, 5}},
    .words = {{"four", "a"}, 2},
};

/* On a client, a reference is a NetGUID. */
static bool client_agrees(struct story *story)
{
    static struct every_hero seen, meant;
    meant = story->hero;
    meant.all.target = throng_server_guid(story->stage.server, meant.all.target);
    memcpy(meant.secret, (float[]){0, 0, 0, 1}, sizeof meant.secret);
    CHECK(every_hero_read(story->stage.client, story->replica, &seen, NULL) == THRONG_OK);
    return SAME(seen, meant);
}

static void a_struct_reaches_the_client(struct story *story)
{
    static const struct every_flat flat = {SCALARS};
    struct stage *stage = &story->stage;
    memcpy(&story->flat, &flat, sizeof flat);
    story->flat_actor = stage_spawn_flat(stage, &story->flat);
    story->actor = every_hero_spawn(stage->server, CLIENT_ID, &story->hero);
    CHECK(story->hero.level == 1 && story->hero.all.up[2] == 1 && story->hero.all.turn[3] == 1);
    story->replica = stage_replica(stage, story->actor);
    AWAIT(stage, client_agrees(story));

    story->hero.position[1] = -4.5F;
    story->hero.level = 40;
    memcpy(story->hero.secret, (float[]){1, 0, 0, 0}, sizeof story->hero.secret);
    story->hero.all = scalars;
    story->hero.all.target = story->flat_actor;
    story->hero.shapes = shapes;
    memset(story->hero.story, 's', sizeof story->hero.story - 1);
    AWAIT(stage, client_agrees(story));

    static struct every_flat seen;
    struct every_pawn pawn;
    struct throng_error error;
    struct throng_replica *flat_replica = stage_replica(stage, story->flat_actor);
    CHECK(every_flat_read(stage->client, flat_replica, &seen, NULL) == THRONG_OK);
    CHECK(SAME(seen, flat));
    CHECK(every_pawn_read_smooth(stage->client, story->replica, &pawn, NULL) == THRONG_OK);
    CHECK(pawn.level == 40 && pawn.position[1] == -4.5F);
    CHECK(every_pawn_read(stage->client, flat_replica, &pawn, &error) == THRONG_INVALID);
    puts(error.message);

    const struct throng_class *cls = throng_replica_class(story->replica);
    CHECK(throng_replica_get(story->replica, THRONG_PROPERTY(every_hero, level, cls)).as.natural ==
          40);
}

static void items_of_each_key_reach_the_client(struct story *story)
{
    struct stage *stage = &story->stage;
    struct throng_server *server = stage->server;
    struct throng_client *client = stage->client;
    struct throng_replica *replica = story->replica;
    throng_actor actor = story->actor;
    struct every_hero_bag_item bag = {-3, scalars};
    struct every_hero_sides_item side = {true, shapes};
    struct every_hero_titles_item title = {"Baroness"};
    struct every_hero_seals_item seal = {{{0, 1}, 2}, true};
    struct every_hero_worn_item worn = {EVERY_HERO_WORN_KEY_FEET, {9}};
    struct every_hero_prices_item price = {"/Sword", 250};
    CHECK(!every_hero_bag_set(server, actor, &bag) && !every_hero_sides_set(server, actor, &side) &&
          !every_hero_titles_set(server, actor, &title) &&
          !every_hero_seals_set(server, actor, &seal) &&
          !every_hero_worn_set(server, actor, &worn) &&
          !every_hero_prices_set(server, actor, &price));

    memset(&bag, 1, sizeof bag);
    memset(&side, 1, sizeof side);
    worn.value.wear = 0;
    AWAIT(stage, every_hero_bag_read_item(client, replica, -3, &bag, NULL) &&
                     every_hero_sides_read_next(client, replica, &(uint32_t){0}, &side, NULL) &&
                     every_hero_titles_read_item(client, replica, "Baroness", NULL, NULL) &&
                     every_hero_seals_read_item(client, replica, "\0\1", 2, NULL, NULL) &&
                     every_hero_worn_read_item(client, replica, worn.key, &worn, NULL) &&
                     stage->prices == 1);
    CHECK(bag.key == -3 && SAME(bag.value, scalars) && side.key && SAME(side.value, shapes));
    CHECK(worn.value.wear == 9 && SAME(stage->price, price));

    CHECK(!every_hero_prices_remove(server, actor, "/Sword"));
    CHECK(!every_hero_titles_clear(server, actor));
    AWAIT(stage, stage->prices == 2 && !every_hero_titles_read_count(client, replica, NULL));
    CHECK(every_hero_bag_read_count(client, replica, NULL) == 1);

    side.value.paths.items[1].count = 21;
    CHECK(every_hero_sides_set(server, actor, &side) == THRONG_LIMIT);
    puts(throng_server_write_error(server));
}

static void calls_go_both_ways(struct story *story)
{
    struct stage *stage = &story->stage;
    struct every_hero_offer_args offer = {scalars, shapes};
    struct every_hero_answer_args answer = {scalars, shapes};
    offer.all.target = throng_server_guid(stage->server, story->flat_actor);
    CHECK(every_hero_offer_call(stage->client, story->replica, &offer, NULL) == THRONG_OK);
    CHECK(every_hero_answer_call(stage->server, story->actor, &answer) == THRONG_OK);
    CHECK(every_pawn_wave_call(stage->server, story->actor) == THRONG_OK);
    AWAIT(stage, stage->offers && stage->waves);
    CHECK(stage->offers == 1 && stage->answers == 1 && stage->waves == 1 && !stage->hurt.status);
    CHECK(stage->offer.all.target == story->flat_actor);
    stage->offer.all.target = 0;
    CHECK(SAME(stage->offer.all, scalars) && SAME(stage->offer.shapes, shapes));
    CHECK(SAME(stage->answer.all, scalars) && SAME(stage->answer.shapes, shapes));
}

static void a_class_that_differs_is_refused_at_both_ends(struct stage *stage)
{
    struct throng_server *server = stage->server;
    struct every_stale stale = {40};
    struct throng_error error;
    CHECK(!every_stale_spawn(server, THRONG_NO_CLIENT, &stale));
    puts(throng_server_error(server));
    CHECK(!every_empty_class(server));
    puts(throng_server_error(server));

    const struct throng_class *cls = throng_server_find_class(server, every_stale_model.path);
    throng_actor actor = throng_server_spawn(server, cls, THRONG_NO_CLIENT);
    struct throng_replica *replica = stage_replica(stage, actor);
    CHECK(every_stale_load(server, actor, &stale, NULL) == THRONG_CONFLICT);
    CHECK(every_stale_read(stage->client, replica, &stale, NULL) == THRONG_CONFLICT);
    CHECK(stale.health == 40 && THRONG_PROPERTY(every_stale, health, cls) == -1);
    CHECK(every_stale_marks_clear(server, actor) == THRONG_CONFLICT);
    CHECK(!every_stale_marks_read_count(stage->client, replica, &error));
    puts(error.message);
    CHECK(every_stale_hurt_call(server, actor, &(struct every_stale_hurt_args){1}) ==
          THRONG_CONFLICT);
    CHECK(throng_server_call(server, actor, 0, (struct throng_value[]){throng_int(-1)}, 1) == 0);
    AWAIT(stage, stage->hurt.status);
    puts(stage->hurt.message);
}

static void what_is_missing_is_an_error(struct story *story)
{
    struct throng_server *server = story->stage.server;
    struct throng_client *client = story->stage.client;
    struct every_pawn pawn;
    CHECK(!every_pawn_spawn(NULL, 0, &pawn) && !every_pawn_spawn(server, 0, NULL));
    CHECK(every_pawn_load(server, 0, &pawn, NULL) == THRONG_NOT_FOUND);
    CHECK(every_pawn_load(server, story->actor, NULL, NULL) == THRONG_INVALID);
    CHECK(every_pawn_read(client, NULL, &pawn, NULL) == THRONG_INVALID);
    CHECK(every_hero_bag_set(server, story->actor, NULL) == THRONG_INVALID);
    CHECK(every_hero_offer_call(client, story->replica, NULL, NULL) == THRONG_INVALID);
    CHECK(!every_hero_bag_load_next(NULL, story->actor, NULL, NULL, NULL));
}

static void a_new_simulation_loads_it_all_back(struct story *story)
{
    static struct every_hero before;
    struct stage *stage = &story->stage;
    uint64_t flat_guid = throng_server_guid(stage->server, story->flat_actor);
    stage_take_up(stage);
    struct throng_server *server = stage->server;
    throng_actor actor = throng_server_find(server, throng_replica_guid(story->replica));
    before = story->hero;
    before.all.target = throng_server_find(server, flat_guid);
    memset(&story->hero, 0, sizeof story->hero);
    CHECK(every_hero_load(server, actor, &story->hero, NULL) == THRONG_OK);
    CHECK(SAME(story->hero, before));

    struct every_hero_bag_item bag;
    struct every_hero_sides_item side;
    uint32_t cursor = 0;
    CHECK(every_hero_bag_load_next(server, actor, &cursor, &bag, NULL));
    CHECK(bag.key == -3 && SAME(bag.value, scalars));
    CHECK(!every_hero_bag_load_next(server, actor, &cursor, &bag, NULL));
    CHECK(every_hero_sides_load_item(server, actor, true, &side, NULL) && SAME(side.value, shapes));
    CHECK(every_hero_seals_load_count(server, actor, NULL) == 1);

    CHECK(every_hero_bind(server, actor, &story->hero) == THRONG_OK);
    story->hero.level++;
    AWAIT(stage, client_agrees(story));
}

static void play(const char *address)
{
    static struct story story;
    stage_open(&story.stage, address);
    a_struct_reaches_the_client(&story);
    items_of_each_key_reach_the_client(&story);
    calls_go_both_ways(&story);
    a_class_that_differs_is_refused_at_both_ends(&story.stage);
    what_is_missing_is_an_error(&story);
    a_new_simulation_loads_it_all_back(&story);
    stage_close(&story.stage);
}

static void check_hero(const char *path)
{
    struct schema schema;
    struct throng_error error;
    check(schema_load(&schema, path, &error), error.message, __LINE__);
    puts(throng_model_check(&every_hero_model, schema.classes[0], &error) ? error.message : "fits");
    schema_free(&schema);
}

static void refuse_tokens(void)
{
    static const char *const addresses[] = {"[::1]:1", "example", "0.0.0.0:1", "127.0.0.1:0"};
    static const uint8_t key[THRONG_KEY_BYTES], zeros[THRONG_TOKEN_BYTES];
    static const struct throng_token_options orders[] = {
        {NULL, 0, 1, addresses, .address_count = 1},
        {key, 0, THRONG_NO_CLIENT, addresses, .address_count = 1},
        {key, 0, 1, addresses, .address_count = 0},
        {key, 0, 1, addresses, .address_count = THRONG_TOKEN_MAX_ADDRESSES + 1},
        {key, 0, 1, addresses, .address_count = 2},
        {key, 0, 1, addresses + 2, .address_count = 1},
        {key, 0, 1, addresses + 3, .address_count = 1},
        {key, 0, 1, addresses, 1, .timeout_s = UINT32_MAX},
        {key, 0, 1, addresses, 1, .user_data = zeros, THRONG_USER_DATA_BYTES + 1},
        {key, 0, 1, addresses, 1, .user_data_size = 1},
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        uint8_t token[THRONG_TOKEN_BYTES] = {0};
        struct throng_error error;
        CHECK(throng_token_create(&orders[i], token, &error) != THRONG_OK && SAME(token, zeros));
        puts(error.message);
    }
}

int main(int argc, char **argv)
{
    if (argc == 3)
        (strcmp(argv[1], "play") == 0 ? play : check_hero)(argv[2]);
    else
        refuse_tokens();
    return EXIT_SUCCESS;
}
