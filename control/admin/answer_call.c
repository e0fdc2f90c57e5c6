/* Calling an RPC as a simulation would. */
#include "control/admin/answer.h"
#include "control/admin/edit.h"
#include "protocol/feed.h"
#include "protocol/schema/call.h"
#include "protocol/schema/value.h"

enum {
    HEAD_BYTES = 1 + 8 + 2 + 1 + 4 /* of the operation, before its arguments */
};

static int find_rpc(const struct throng_class *cls, const char *name, struct throng_error *error)
{
    int rpc = throng_class_find_rpc(cls, name);
    if (rpc >= 0)
        return rpc;
    struct guess guess = {.word = name};
    for (uint32_t i = 0; i < cls->spec.rpc_count; i++)
        guess_offer(&guess, cls->spec.rpcs[i].name);
    guess_fail(&guess, "RPC", error);
    error_prefix(error, "class %s", cls->spec.path);
    return -1;
}

static bool check_name(const struct throng_rpc_spec *spec, const char *name,
                       struct throng_error *error)
{
    struct guess guess = {.word = name};
    for (uint32_t i = 0; i < spec->arg_count; i++) {
        if (strcmp(name, spec->args[i].name) == 0)
            return true;
        guess_offer(&guess, spec->args[i].name);
    }
    guess_fail(&guess, "argument", error);
    return FAIL_WITHIN(error, "RPC %s", spec->name);
}

static bool append_args(const struct world *world, const struct throng_class *cls, int rpc,
                        json_t *given, struct buffer *out, struct throng_error *error)
{
    const struct throng_rpc_spec *spec = &cls->spec.rpcs[rpc];
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at))
        if (!check_name(spec, json_object_iter_key(at), error))
            return false;

    for (uint32_t i = 0; i < spec->arg_count; i++) {
        const struct property *arg = &cls->rpc_args[rpc][i];
        const char *text = json_string_value(json_object_get(given, spec->args[i].name));
        uint8_t *stored = buffer_reserve(out, arg->size);
        if (!stored)
            return FAIL(error, THRONG_NO_MEMORY, "out of memory");
        if (!text)
            value_store_default(arg, stored);
        else if (!edit_store_text(world, arg, text, stored, error))
            return false;
        buffer_advance(out, stored + property_size(arg, stored));
    }
    return true;
}

static bool encode_call(const struct world *world, const struct throng_class *cls,
                        const struct request *request, struct buffer *out,
                        struct throng_error *error)
{
    int rpc = find_rpc(cls, request->rpc_name, error);
    if (rpc < 0)
        return false;
    if (!buffer_append(out, (uint8_t[HEAD_BYTES]){0}, HEAD_BYTES))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    if (!append_args(world, cls, rpc, json_object_get(request->given, "properties"), out, error))
        return false;

    size_t size = out->size - HEAD_BYTES;
    uint8_t *at = put_u64(put_u8(out->data, OPERATION_CALL), request->guid);
    at = put_u32(put_u8(put_u16(at, CLASS_NUMBER), (uint8_t)rpc), (uint32_t)size);
    return call_check(cls, rpc, false, at, size, error);
}

json_t *answer_actor_call(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    struct actor_info actor;
    struct buffer call = {0};
    json_t *result = NULL;
    if (answer_find_actor(appliance->world, request->guid, &actor, error) &&
        encode_call(appliance->world, actor.cls, request, &call, error))
        result = edit_commit(appliance, actor.cls, reader_of(call.data, call.size), "guid",
                             request->guid, error);
    buffer_free(&call);
    return result;
}
