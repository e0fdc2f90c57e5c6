/* Calling an RPC as a simulation would. */
#include "control/admin/answer.h"
#include "control/admin/edit.h"
#include "protocol/schema/call.h"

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

static bool store_args(struct edit *edit, const struct throng_class *cls, int rpc,
                       const struct request *request, struct buffer *out,
                       struct throng_error *error)
{
    const struct property *args = cls->rpc_args[rpc];
    uint32_t count = cls->spec.rpcs[rpc].arg_count;
    struct throng_value values[MAX_RPC_ARGS];
    if (!edit_unpack_files(edit, args, count, "argument", request, error) ||
        !values_read(args, count, "argument", json_object_get(request->given, "properties"),
                     &edit->arena, values, error))
        return FAIL_WITHIN(error, "RPC %s", request->rpc_name);
    for (uint32_t i = 0; i < count; i++)
        if (!edit_store(edit, &args[i], &values[i], out, error))
            return false;
    return call_check(cls, rpc, false, out->data, out->size, error);
}

json_t *answer_actor_call(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    struct actor_info actor;
    if (!answer_find_actor(appliance->world, request->guid, &actor, error))
        return NULL;
    struct edit edit = {.appliance = appliance};
    struct buffer args = {0};
    int rpc = find_rpc(actor.cls, request->rpc_name, error);
    bool good = rpc >= 0 && store_args(&edit, actor.cls, rpc, request, &args, error);
    if (good) {
        edit_begin(&edit, OPERATION_CALL, request->guid);
        edit_put_class(&edit, actor.cls);
        edit_put_u8(&edit, (uint8_t)rpc);
        edit_put_u32(&edit, (uint32_t)args.size);
        edit_put(&edit, args.data, args.size);
    }
    buffer_free(&args);
    return good ? edit_finish(&edit, "guid", request->guid, error) : edit_abandon(&edit);
}
