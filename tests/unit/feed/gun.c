#include "tests/unit/feed/gun.h"

#include <stdio.h>

#include "protocol/feed.h"

static const struct throng_property_spec byte = {.type = THRONG_TYPE_UINT8};
static const struct throng_property_spec properties[] = {
    [SERIAL] = {"serial", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_ONLY},
    [SKIN] = {"skin", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_OR_OWNER},
    [AMMO] = {.name = "ammo", .type = THRONG_TYPE_UINT8},
    [SLOTS] = {"slots", THRONG_TYPE_COLLECTION, .key = &byte, .element = &byte, .max_count = 3},
    [MARKS] = {"marks", THRONG_TYPE_COLLECTION, THRONG_CONDITION_INITIAL_ONLY, .key = &byte,
               .max_count = 3},
};
static const struct throng_property_spec shot[] = {
    {.name = "number", .type = THRONG_TYPE_UINT8},
    {.name = "at", .type = THRONG_TYPE_ACTOR},
};
static const struct throng_property_spec picture = {"picture", THRONG_TYPE_BYTES,
                                                    .max_bytes = MAX_VALUE_BYTES};
static const struct throng_rpc_spec rpcs[] = {
    [BANG] = {"bang", THRONG_RPC_MULTICAST, true, shot, COUNT_OF(shot)},
    [FIRE] = {"fire", THRONG_RPC_SERVER, true, shot, COUNT_OF(shot)},
    [PAINT] = {"paint", THRONG_RPC_OWNER, true, &picture, 1},
    [PUFF] = {"puff", THRONG_RPC_OWNER, false, &picture, 1},
};
static const struct throng_class_spec gun_spec = {"/Gun", .properties = properties,
                                                  .property_count = COUNT_OF(properties),
                                                  .rpcs = rpcs, .rpc_count = COUNT_OF(rpcs)};

struct simulation *game;
struct throng_server *server;
const struct throng_class *gun_class;

void gun_start(void)
{
    rig_start_small();
    game = simulation_attach();
    server = game->server;
    gun_class = throng_server_add_class(server, &gun_spec);
    settle(game);
}

throng_actor gun_spawn(void)
{
    throng_actor gun = throng_server_spawn(server, gun_class, 7);
    cr_assert(gun, "%s", throng_server_error(server));
    return gun;
}

void stall(void)
{
    settle(game);
    assert_ok(throng_server_commit(server));
}

/* After the first u64: how many bytes to pass over, and the sizes of the numbers to show. */
static const struct {
    const char *name;
    uint8_t skipped, shown[2];
} operations[UINT8_MAX + 1] = {
    [OPERATION_SPAWN] = {"spawn", .skipped = 2 + 8},
    [OPERATION_WRITE] = {"write", .skipped = 2},
    [OPERATION_SET_OWNER] = {"own", .shown = {8}},
    [OPERATION_DESTROY] = {.name = "destroy"},
    [OPERATION_SET_TRAIT] = {"trait", .shown = {1, 8}},
    [OPERATION_SET_CLIENT_TRAIT] = {"client", .shown = {1, 8}},
    [OPERATION_KICK] = {.name = "kick"},
    [OPERATION_CALL] = {"call", .skipped = 2 + 1},
    [OPERATION_FIX_INITIAL] = {.name = "fix"},
    [OPERATION_ITEM] = {"item", 2, {1}},
    [OPERATION_TEAR_OFF] = {.name = "tear"},
    [OPERATION_SUBOBJECT] = {"subobject", 2, {8}},
    [OPERATION_LEVEL] = {"level", .skipped = 8 + 8},
    [OPERATION_PLACE] = {"place", 2, {8, 4}},
    [OPERATION_ADMIT] = {"admit", 8, {4}},
    [OPERATION_REFUSE] = {"refuse", .skipped = 8},
};

static void describe_operation(struct reader *in, FILE *out)
{
    uint8_t operation = read_u8(in);
    /* Every first commit has the one, and every commit with a reliable call the other. */
    if (operation == OPERATION_WHOLE || operation == OPERATION_NUMBER) {
        read_span(in, 8 + 8);
        return;
    }
    fprintf(out, " %s %u", operations[operation].name ?: "other", handle_index(read_u64(in)));
    read_span(in, operations[operation].skipped);
    for (size_t i = 0; i < 2 && operations[operation].shown[i]; i++)
        fprintf(out, " %u", handle_index(read_uint(in, operations[operation].shown[i])));

    if (operation == OPERATION_WRITE) {
        for (unsigned count = read_u16(in); count; count--) {
            fprintf(out, " %u", read_u8(in));
            fprintf(out, "=%u", read_u8(in));
        }
    } else if (operation == OPERATION_CALL) {
        size_t size = read_u32(in);
        fprintf(out, " #%u", read_u8(in));
        read_span(in, size - 1);
    } else if (operation == OPERATION_ITEM) {
        fputs((const char *[]){" set", " remove", " clear"}[read_u8(in)], out);
        for (unsigned size = read_u32(in); size; size--)
            fprintf(out, " %u", read_u8(in));
    } else if (operation == OPERATION_REFUSE) {
        int size = read_u8(in);
        fprintf(out, " %.*s", size, (const char *)read_span(in, size));
    }
    fputc(';', out);
}

void assert_sends(const char *expected)
{
    char words[512] = "";
    FILE *out = fmemopen(words, sizeof words, "w");
    do {
        size_t size;
        const uint8_t *data = throng_server_output(server, &size);
        struct reader stream = reader_of(data, size), in;
        enum feed_type type;
        while (feed_cut(&stream, size, &type, &in) == FEED_CUT_WHOLE)
            while (type == FEED_COMMIT && reader_left(&in))
                describe_operation(&in, out);
    } while (carry_up(game));
    fclose(out);
    settle(game);
    cr_assert(strcmp(words + 1, expected) == 0, "it sent:%s", words);
}

void assert_commits(const char *expected)
{
    cr_assert_eq(throng_server_commit(server), THRONG_OK, "%s", throng_server_error(server));
    assert_sends(expected);
}
