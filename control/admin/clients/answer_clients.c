/* The commands about connections: letting one in, and ending it. */
#include <inttypes.h>
#include <stdlib.h>

#include "control/admin/answer.h"
#include "control/admin/client.h"
#include "control/admin/edit.h"
#include "control/admin/json.h"

enum {
    ANY_CONNECTION = 0,
    EDGE_PATIENCE_S = 3,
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

/* Ending a connection ------------------------------------------------------------------------- */

typedef json_t *dismiss_function(struct appliance *appliance, const struct request *request,
                                 struct throng_error *error);

/* A dismissal on its way to an edge. Only the origin has it, so it would die with the origin. */
struct delivery {
    char edge[MAX_NAME_BYTES + 1];
    struct postmark postmark;
    uint64_t frame; /* of a refusal's commit, or 0 */
};

static json_t *refuse(struct appliance *appliance, const struct request *request,
                      struct throng_error *error)
{
    const char *reason = request->reason ?: "";
    struct edit edit = {.appliance = appliance};
    edit_begin(&edit, OPERATION_REFUSE, request->client_id);
    edit_put_u64(&edit, ANY_CONNECTION);
    edit_put_u8(&edit, (uint8_t)strlen(reason));
    edit_put(&edit, reason, strlen(reason));
    return edit_finish(&edit, "client_id", request->client_id, error);
}

static json_t *kick(struct appliance *appliance, const struct request *request,
                    struct throng_error *error)
{
    (void)error;
    world_kick(appliance->world, request->client_id);
    return json_pack("{so}", "client_id", exact_uint(request->client_id));
}

static json_t *await_delivery(const struct appliance *appliance, const struct request *request,
                              struct throng_error *error)
{
    const struct delivery *delivery = request->errand->state;
    if (cluster_is_delivered(appliance->seat.cluster, delivery->postmark))
        return json_pack("{so so*}", "client_id", exact_uint(request->client_id), "frame",
                         delivery->frame ? exact_uint(delivery->frame) : NULL);
    if (appliance->now().us - request->errand->began_us < (uint64_t)EDGE_PATIENCE_S * US_PER_S)
        return ANSWER_LATER;
    error_set(error, THRONG_IO,
              "edge %s has not answered for %d s, so client %" PRIu64 " may still be connected "
              "there; to be sure, run 'throngctl client kick' at that edge",
              delivery->edge, EDGE_PATIENCE_S, request->client_id);
    return NULL;
}

static json_t *dismiss_by(dismiss_function *dismiss, struct appliance *appliance,
                          const struct request *request, struct throng_error *error)
{
    if (request->errand->state)
        return await_delivery(appliance, request, error);
    if (!answer_find_client(appliance, request->client_id, error))
        return NULL;
    const char *edge = world_client_appliance(appliance->world, request->client_id);
    if (!edge)
        return dismiss(appliance, request, error);

    struct delivery *delivery = request->errand->state = calloc(1, sizeof *delivery);
    if (!delivery) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    snprintf(delivery->edge, sizeof delivery->edge, "%s", edge);
    json_t *result = dismiss(appliance, request, error);
    if (!result)
        return NULL;
    admin_read_u64(json_object_get(result, "frame"), &delivery->frame);
    json_decref(result);
    delivery->postmark = cluster_postmark(appliance->seat.cluster, delivery->edge);
    return ANSWER_LATER;
}

json_t *answer_client_refuse(struct appliance *appliance, const struct request *request,
                             struct throng_error *error)
{
    return dismiss_by(refuse, appliance, request, error);
}

json_t *answer_client_kick(struct appliance *appliance, const struct request *request,
                           struct throng_error *error)
{
    return dismiss_by(kick, appliance, request, error);
}
