#include "tests/unit/feed/gun.h"

#include <stdio.h>

#include "protocol/feed.h"

static const struct throng_property_spec properties[] = {
    [SERIAL] = {"serial", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_ONLY},
    [SKIN] = {"skin", THRONG_TYPE_UINT8, .condition = THRONG_CONDITION_INITIAL_OR_OWNER},
    [AMMO] = {.name = "ammo", .type = THRONG_TYPE_UINT8},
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
static const struct throng_class *gun_class;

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

static void describe_operation(struct reader *in, FILE *out)
{
    static const char *const names[UINT8_MAX + 1] = {
        [OPERATION_SPAWN] = "spawn",     [OPERATION_WRITE] = "write",     [OPERATION_CALL] = "call",
        [OPERATION_FIX_INITIAL] = "fix", [OPERATION_DESTROY] = "destroy",
    };
    uint8_t operation = read_u8(in);
    fprintf(out, " %s %u", names[operation] ?: "other", handle_index(read_u64(in)));
    if (operation == OPERATION_SPAWN) {
        read_span(in, 2 + 8);
    } else if (operation == OPERATION_WRITE) {
        read_u16(in);
        for (unsigned count = read_u16(in); count; count--) {
            fprintf(out, " %u", read_u8(in));
            fprintf(out, "=%u", read_u8(in));
        }
    } else if (operation == OPERATION_CALL) {
        read_span(in, 2 + 1);
        size_t size = read_u32(in);
        fprintf(out, " #%u", read_u8(in));
        read_span(in, size - 1);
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
            while (reader_left(&in))
                describe_operation(&in, out);
    } while (carry_up(game));
    fclose(out);
    settle(game);
    cr_assert(strcmp(words + 1, expected) == 0, "it sent:%s", words);
}
