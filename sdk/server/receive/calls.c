/* Clients' RPCs and inputs, from the feed to the game's callbacks. */
#include "protocol/base/error.h"
#include "protocol/schema/call.h"
#include "sdk/server/server.h"

static bool take_called(struct throng_server *server, struct reader *in, struct mark mark)
{
    uint64_t client_id = read_u64(in);
    uint64_t handle = roster_rename(&server->roster, read_u64(in));
    int rpc = read_u8(in);
    if (in->failed)
        return server_got_malformed(server, FEED_CALLED);
    const struct roster_actor *actor = roster_find_living(&server->roster, handle);
    if (!actor)
        return true; /* the game destroyed it or handed it over while the call was on its way */
    if (!call_check(actor->cls, rpc, true, in->at, reader_left(in), &server->error))
        return FAIL_WITHIN(&server->error, "the appliance sent a bad call");
    /* The origin may have kept it for this server before it had the mark. */
    if (mark.serial && marking_has_run(&server->marking, handle, mark))
        return true;
    if (mark.serial && !marking_note(&server->marking, handle, mark))
        return server_lacks_memory(server);

    /* In the server's own input. One that has just arrived is still named by its NetGUID. */
    call_rename(actor->cls, rpc, (uint8_t *)in->at, roster_rename, &server->roster);
    struct throng_value args[MAX_RPC_ARGS];
    size_t count = call_load(actor->cls, rpc, in->at, args);
    if (server->options.callbacks.called)
        server->options.callbacks.called(server->options.user, client_id, handle, rpc, args, count);
    return true;
}

/*
 * A new stream brings again what no commit had consumed, of which the game may have had some. The
 * numbers of another daemon's life are far from these.
 */
static bool take_kept_call(struct throng_server *server, struct reader *in)
{
    uint64_t number = read_u64(in), *last = &server->consumed.delivered;
    struct mark mark = {.connection_id = read_u64(in)};
    mark.serial = read_u64(in);
    if (in->failed)
        return server_got_malformed(server, FEED_KEPT_CALL);
    if (*last && *last - number <= UINT32_MAX)
        return true;
    *last = number; /* first, since the callback may commit */
    return take_called(server, in, mark);
}

static bool take_input(struct throng_server *server, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    uint64_t number = read_u64(in);
    uint64_t lost = read_u64(in);
    if (in->failed || reader_left(in) > THRONG_MAX_INPUT_BYTES)
        return server_got_malformed(server, FEED_INPUT);
    if (server->options.callbacks.input)
        server->options.callbacks.input(server->options.user, client_id, number, lost, in->at,
                                        reader_left(in));
    return true;
}

bool server_take_call(struct throng_server *server, enum feed_type type, struct reader *in)
{
    if (type == FEED_INPUT)
        return take_input(server, in);
    return type == FEED_KEPT_CALL ? take_kept_call(server, in)
                                  : take_called(server, in, (struct mark){0});
}
