#include "sdk/server/calls.h"

#include "protocol/base/error.h"
#include "protocol/schema/call.h"
#include "sdk/server/core.h"
#include "sdk/server/operation.h"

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

static bool check_room(const struct calls *calls, struct throng_error *error)
{
    if (calls->count == MAX_CALLS_IN_COMMIT)
        return FAIL(error, THRONG_LIMIT, "at most %d calls can wait to be sent",
                    MAX_CALLS_IN_COMMIT);
    return calls->operations.size <= MAX_WAITING_CALL_BYTES ||
           FAIL(error, THRONG_LIMIT, "at most %d bytes of calls can wait to be sent",
                MAX_WAITING_CALL_BYTES);
}

/* Or 0, for any other value. */
static throng_actor handle_in(const struct throng_value *value)
{
    return value->kind == THRONG_KIND_ACTOR && is_handle(value->as.actor) ? value->as.actor : 0;
}

static bool check_handles(struct throng_server *server, const struct call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        throng_actor handle = handle_in(&call->args[i]);
        if (handle && !roster_find_living(&server->roster, handle)) {
            server_lacks_actor(server, handle);
            return FAIL_WITHIN(&server->error, "%s",
                               call->actor->cls->spec.rpcs[call->rpc].args[i].name);
        }
    }
    return true;
}

static void pin_actors(const struct roster *roster, const struct call *call)
{
    call->actor->pinned = true;
    for (size_t i = 0; i < call->count; i++) {
        struct roster_actor *named = roster_find(roster, handle_in(&call->args[i]));
        if (named)
            named->pinned = true;
    }
}

enum throng_status throng_server_call(struct throng_server *server, throng_actor actor, int rpc,
                                      const struct throng_value *args, size_t count)
{
    struct call call = {roster_find_living(&server->roster, actor), rpc, args, count};
    if (!call.actor)
        return server_lacks_actor(server, actor);

    struct calls *calls = &server->calls;
    size_t size = calls->operations.size;
    if (!append_operation(&calls->operations, &call, &server->error) ||
        !check_handles(server, &call) || !check_room(calls, &server->error)) {
        calls->operations.size = size;
        return server->error.status;
    }
    calls->count++;
    pin_actors(&server->roster, &call);
    return THRONG_OK;
}

uint8_t *calls_encode(struct calls *calls, uint8_t *at)
{
    if (!calls->held_count)
        return at;
    at = put_bytes(at, calls->operations.data, calls->held_bytes);
    buffer_consume(&calls->operations, calls->held_bytes);
    calls->count -= calls->held_count;
    calls->held_bytes = 0;
    calls->held_count = 0;
    return at;
}
