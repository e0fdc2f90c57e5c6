#include "control/daemon/drain.h"

#include "control/daemon/log.h"

enum {
    DISCONNECTS_PER_TURN = 32
};

static void set_draining(struct appliance *appliance, bool is_draining)
{
    appliance->is_draining = is_draining;
    world_set_draining(appliance->world, is_draining);
}

void drain_begin(struct drain *drain, struct appliance *appliance, double deadline_s)
{
    if (drain->stage == DRAIN_SERVING) {
        *drain = (struct drain){.stage = DRAIN_WAITING};
        set_draining(appliance, true);
        log_say(EVENT_KIND_DRAIN, LOG_LEVEL_INFO, "draining: joins are refused; %u connected",
                world_status(appliance->world).connections);
    }
    if (deadline_s >= 0 && drain->stage != DRAIN_DONE) {
        drain->stage = DRAIN_WAITING;
        drain->deadline_us = appliance->now().us + (uint64_t)(deadline_s * US_PER_S);
        log_say(EVENT_KIND_DRAIN, LOG_LEVEL_INFO, "the drain's deadline is in %g s", deadline_s);
    }
    drain_tend(drain, appliance, appliance->now().us);
}

bool drain_cancel(struct drain *drain, struct appliance *appliance, struct throng_error *error)
{
    if (seat_is_out(&appliance->seat))
        return FAIL(error, THRONG_CONFLICT,
                    "this appliance is out of its cluster, since a newer process has the name %s; "
                    "stop it, or restart it under another name",
                    appliance->seat.name);
    if (drain->stage == DRAIN_SERVING)
        return true;
    *drain = (struct drain){0};
    set_draining(appliance, false);
    log_say(EVENT_KIND_DRAIN, LOG_LEVEL_INFO, "the drain is cancelled: clients may join again");
    return true;
}

void drain_tend(struct drain *drain, struct appliance *appliance, uint64_t now_us)
{
    if (drain->stage == DRAIN_SERVING && seat_is_out(&appliance->seat)) {
        drain->stage = DRAIN_DISCONNECTING;
        set_draining(appliance, true);
    }
    if (drain->stage == DRAIN_SERVING || drain->stage == DRAIN_DONE)
        return;
    if (drain->stage == DRAIN_DISCONNECTING)
        drain->disconnected += world_drain_some(appliance->world, DISCONNECTS_PER_TURN);
    uint32_t connected = world_status(appliance->world).connections;
    if (!connected) {
        drain->stage = DRAIN_DONE;
        log_say(EVENT_KIND_DRAIN, LOG_LEVEL_INFO, "drained: no client is left; %u disconnected",
                drain->disconnected);
    } else if (drain->stage == DRAIN_WAITING && drain->deadline_us &&
               now_us >= drain->deadline_us) {
        drain->stage = DRAIN_DISCONNECTING;
        log_say(EVENT_KIND_DRAIN, LOG_LEVEL_INFO,
                "the drain's deadline has passed: disconnecting the last %u", connected);
    }
}
