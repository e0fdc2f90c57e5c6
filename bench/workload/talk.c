#include "bench/workload/talk.h"

/* NULL for a stranger, as an appliance elsewhere may have. */
static struct lane *lanes_of(const struct simulation *simulation, uint64_t client_id)
{
    const struct record *record = simulation->record;
    return record->lanes && client_id < record->scene.players ? record->lanes[client_id] : NULL;
}

void talk_on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                    const struct throng_value *args, size_t count)
{
    struct simulation *simulation = user;
    struct lane *lanes = lanes_of(simulation, client_id);
    if (lanes && actor == simulation->handles[client_id] && rpc == LANE_SERVER_CALLS &&
        count == LANE_CALL_ARGS)
        lane_take_call(&lanes[LANE_SERVER_CALLS], args);
    else if (lanes)
        lanes[LANE_SERVER_CALLS].wrong++;
}

void talk_on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost, const void *data,
                   size_t size)
{
    const struct simulation *simulation = user;
    struct lane *lanes = lanes_of(simulation, client_id);
    if (!lanes)
        return;
    lane_take(&lanes[LANE_INPUTS], number, lost, data, size);
    if (simulation->record->inputs)
        inputs_note_taken(simulation->record->inputs, (uint32_t)client_id, &lanes[LANE_INPUTS],
                          simulation->config.clock_us(simulation->config.clock_context));
}

static void call_owner(struct simulation *simulation, uint32_t player, struct lane *lane)
{
    uint8_t data[LANE_CALL_BYTES];
    struct throng_value args[LANE_CALL_ARGS];
    lane_next_call(lane, data, args);
    if (simulation->config.fault == FAULT_OWNER_CALL && player == FAULT_VICTIM &&
        lane->sent == FAULT_MESSAGE)
        return;
    simulation_expect(simulation,
                      throng_server_call(simulation->server, simulation->handles[player],
                                         LANE_OWNER_CALLS, args, LANE_CALL_ARGS));
}

void talk_step(struct simulation *simulation)
{
    const struct record *record = simulation->record;
    for (uint32_t player = 0; record->scene.calls_per_s && player < record->scene.players;
         player++) {
        struct lane *lanes = record->lanes[player];
        /* A call to a client that is not connected is not kept. One that has called is. */
        if (!lanes[LANE_SERVER_CALLS].newest)
            continue;
        for (uint32_t due = simulation_beats(simulation, record->scene.calls_per_s, player); due--;)
            call_owner(simulation, player, &lanes[LANE_OWNER_CALLS]);
    }
}
