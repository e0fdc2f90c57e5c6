/* The commands about connections: letting one in, and ending it. */
#include "control/admin/answer.h"
#include "control/admin/edit.h"
#include "control/admin/json.h"

enum {
    ANY_CONNECTION = 0
};

json_t *answer_client_admit(struct appliance *appliance, const struct request *request,
                            struct throng_error *error)
{
    if (!answer_find_client(appliance, request->client_id, error))
        return NULL;
    struct edit edit = {.appliance = appliance};
    edit_begin(&edit, OPERATION_ADMIT, request->client_id);
    edit_put_u64(&edit, ANY_CONNECTION);
    edit_put_u32(&edit, request->space);
    return edit_finish(&edit, "client_id", request->client_id, error);
}

json_t *answer_client_refuse(struct appliance *appliance, const struct request *request,
                             struct throng_error *error)
{
    if (!answer_find_client(appliance, request->client_id, error))
        return NULL;
    const char *reason = request->reason ?: "";
    struct edit edit = {.appliance = appliance};
    edit_begin(&edit, OPERATION_REFUSE, request->client_id);
    edit_put_u64(&edit, ANY_CONNECTION);
    edit_put_u8(&edit, (uint8_t)strlen(reason));
    edit_put(&edit, reason, strlen(reason));
    return edit_finish(&edit, "client_id", request->client_id, error);
}

json_t *answer_client_kick(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    if (!answer_find_client(appliance, request->client_id, error))
        return NULL;
    world_kick(appliance->world, request->client_id);
    return json_pack("{so}", "client_id", exact_uint(request->client_id));
}
