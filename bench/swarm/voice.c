#include "bench/swarm/voice.h"

/*
 * It is asked about once a period, so half of one early is on time. As in a game, what was missed
 * in a stall is not made up for.
 */
static bool is_due(uint64_t *due_us, uint32_t per_s, uint64_t now_us)
{
    if (!per_s)
        return false;
    uint64_t period_us = US_PER_S / per_s;
    if (now_us + period_us / 2 < *due_us)
        return false;
    *due_us = (now_us > *due_us + period_us ? now_us : *due_us) + period_us;
    return true;
}

static bool suffers(const struct voice *voice, const struct lane *lane, enum fault fault)
{
    bool is_victim = voice->player == FAULT_VICTIM ||
                     (voice->player == FAULT_LIGHT_VICTIM && fault == FAULT_INPUT);
    return voice->fault == fault && is_victim && lane->sent == FAULT_MESSAGE;
}

size_t voice_input(struct voice *voice, uint8_t data[THRONG_MAX_INPUT_BYTES], uint64_t now_us)
{
    const struct record *record = voice->record;
    if (!is_due(&voice->input_due_us, record->inputs ? record->tick_hz : 0, now_us))
        return 0;
    struct lane *lane = &record->lanes[voice->player][LANE_INPUTS];
    lane_next(lane, data);
    data[0] ^= suffers(voice, lane, FAULT_INPUT);
    inputs_note_made(record->inputs, voice->player, lane->sent, now_us);
    return lane->message_bytes;
}

static void call_server(const struct voice *voice, struct throng_client *client)
{
    const struct throng_replica *own =
        throng_client_find(client, voice->record->guids[voice->player]);
    if (!own)
        return; /* the audit finds that */
    struct lane *lane = &voice->record->lanes[voice->player][LANE_SERVER_CALLS];
    uint8_t data[LANE_CALL_BYTES];
    struct throng_value args[LANE_CALL_ARGS];
    lane_next_call(lane, data, args);
    for (int times = 1 + suffers(voice, lane, FAULT_SERVER_CALL); times--;)
        throng_client_call(client, own, LANE_SERVER_CALLS, args, LANE_CALL_ARGS, NULL);
}

void voice_speak(struct voice *voice, struct throng_client *client, uint64_t now_us)
{
    const struct scene *scene = &voice->record->scene;
    if (throng_client_state(client) != THRONG_CLIENT_CONNECTED)
        return;
    uint8_t input[THRONG_MAX_INPUT_BYTES];
    size_t size = voice_input(voice, input, now_us);
    if (size)
        throng_client_input(client, input, size, NULL);
    if (is_due(&voice->call_due_us, voice->hushed ? 0 : scene->calls_per_s, now_us))
        call_server(voice, client);
}
