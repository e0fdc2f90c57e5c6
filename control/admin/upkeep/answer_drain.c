#include "control/admin/answer.h"
#include "control/admin/json.h"
#include "control/daemon/upkeep.h"

static json_t *describe(const struct drain *drain, const struct appliance *appliance)
{
    static const char *const states[] = {
        [DRAIN_SERVING] = "serving",
        [DRAIN_WAITING] = "draining",
        [DRAIN_DISCONNECTING] = "disconnecting",
        [DRAIN_DONE] = "drained",
    };
    uint64_t left_us = drain->deadline_us - min_u64(drain->deadline_us, appliance->now().us);
    bool has_deadline = drain->stage == DRAIN_WAITING && drain->deadline_us;
    return json_pack("{ss so so so?}", "state", states[drain->stage], "connections",
                     exact_uint(world_status(appliance->world).connections), "disconnected",
                     exact_uint(drain->disconnected), "deadline_in_s",
                     has_deadline ? exact_uint(round_up(left_us, US_PER_S) / US_PER_S) : NULL);
}

json_t *answer_drain(struct appliance *appliance, const struct request *request,
                     struct throng_error *error)
{
    struct upkeep *upkeep = upkeep_of(appliance, error);
    if (!upkeep)
        return NULL;
    const struct upkeep_arguments *own = &request->upkeep;
    if (own->cancel && !drain_cancel(&upkeep->drain, appliance, error))
        return NULL;
    if (!own->cancel && !own->status)
        drain_begin(&upkeep->drain, appliance,
                    request_has(request, "deadline") ? own->deadline_s : -1);
    return describe(&upkeep->drain, appliance);
}
