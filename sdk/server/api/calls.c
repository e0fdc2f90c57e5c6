/* Calling an RPC on clients. */
#include "protocol/base/error.h"
#include "protocol/schema/call.h"
#include "sdk/server/api/names.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/put.h"

/* One call, as the game made it. */
struct call {
    struct roster_actor *actor;
    int rpc;
    const struct throng_value *args;
    size_t count;
};

static bool append_operation(struct buffer *out, const struct call *call,
                             struct throng_error *error)
{
    size_t start = out->size;
    if (!buffer_append(out, (uint8_t[CALL_BYTES]){0}, CALL_BYTES))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (!call_store(call->actor->cls, call->rpc, false, call->args, call->count, out, error))
        return false;
    uint8_t *at = put_operation(out->data + start, OPERATION_CALL, call->actor);
    at = put_u8(put_u16(at, call->actor->class_number), (uint8_t)call->rpc);
    put_u32(at, (uint32_t)(out->size - start - CALL_BYTES));
    return true;
}

static bool check_room(const struct pending *calls, const struct stream *stream,
                       struct throng_error *error)
{
    /* Commits with calls are queued beyond the usual number, and this is what bounds them. */
    if (stream->unanswered > MAX_UNANSWERED_COMMITS &&
        byte_queue_size(&stream->kept) > MAX_FEED_MESSAGE_BYTES)
        return FAIL(error, THRONG_LIMIT,
                    "more than %d bytes of commits with calls wait for the feed",
                    MAX_FEED_MESSAGE_BYTES);
    if (calls->count == MAX_CALLS_IN_COMMIT)
        return FAIL(error, THRONG_LIMIT, "at most %d calls can wait to be sent",
                    MAX_CALLS_IN_COMMIT);
    return calls->operations.size <= MAX_WAITING_CALL_BYTES ||
           FAIL(error, THRONG_LIMIT, "at most %d bytes of calls can wait to be sent",
                MAX_WAITING_CALL_BYTES);
}

static bool check_names(struct throng_server *server, const struct call *call,
                        const uint8_t *stored)
{
    const struct property *shapes = call->actor->cls->rpc_args[call->rpc];
    names_begin(server);
    for (size_t i = 0; i < call->count; stored += property_size(&shapes[i++], stored))
        if (!names_check(server, &shapes[i], &call->args[i], stored))
            return FAIL_WITHIN(&server->error, "%s", shapes[i].spec->name);
    return true;
}

static bool is_reliable(const struct call *call)
{
    return call->actor->cls->spec.rpcs[call->rpc].reliable;
}

static bool make_room_in_backlog(struct throng_server *server, const struct call *call, size_t size)
{
    return !is_reliable(call) || backlog_reserve(&server->backlog, &server->roster, size) ||
           server_lacks_memory(server);
}

static void pin(void *context, uint64_t handle)
{
    struct throng_server *server = context;
    family_pin(roster_find(&server->roster, handle));
}

static void pin_until_settled(void *context, uint64_t handle)
{
    struct throng_server *server = context;
    pin(server, handle);
    backlog_need(&server->backlog, roster_find(&server->roster, handle));
}

/* Its operation is the last that waits, from `start`. */
static void accept_call(struct throng_server *server, const struct call *call, size_t start)
{
    const struct throng_class *cls = call->actor->cls;
    const struct buffer *operations = &server->calls.operations;
    const uint8_t *operation = operations->data + start;
    server->calls.count++;
    if (is_reliable(call))
        backlog_add(&server->backlog, operation, operations->size - start,
                    cls->spec.rpcs[call->rpc].to == THRONG_RPC_OWNER,
                    *roster_tenure(&server->roster, call->actor));
    void (*keep)(void *, uint64_t) = is_reliable(call) ? pin_until_settled : pin;
    keep(server, call->actor->handle);
    call_visit(cls, call->rpc, operation + CALL_BYTES, THRONG_TYPE_ACTOR, keep, server);
}

enum throng_status throng_server_call(struct throng_server *server, throng_actor actor, int rpc,
                                      const struct throng_value *args, size_t count)
{
    if (!server)
        return THRONG_INVALID;
    struct call call = {roster_find_living(&server->roster, actor), rpc, args, count};
    if (!call.actor)
        return server_lacks_actor(server, actor);

    struct pending *calls = &server->calls;
    size_t size = calls->operations.size;
    if (!append_operation(&calls->operations, &call, &server->error) ||
        !check_names(server, &call, calls->operations.data + size + CALL_BYTES) ||
        !check_room(calls, &server->stream, &server->error) ||
        !make_room_in_backlog(server, &call, calls->operations.size - size) ||
        !names_announce(server)) {
        calls->operations.size = size;
        return server->error.status;
    }
    accept_call(server, &call, size);
    return THRONG_OK;
}
