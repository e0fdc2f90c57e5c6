#include "bench/check/lane.h"

#include "bench/dice.h"
#include "protocol/base/bytes.h"

enum {
    ARG_NUMBER,
    ARG_DATA,
};

static const struct throng_property_spec call_args[LANE_CALL_ARGS] = {
    [ARG_NUMBER] = {.name = "number", .type = THRONG_TYPE_UINT32},
    [ARG_DATA] = {"data", THRONG_TYPE_BYTES, .max_bytes = LANE_CALL_BYTES},
};

const struct throng_rpc_spec lane_rpcs[LANE_RPCS] = {
    [LANE_SERVER_CALLS] = {"act", THRONG_RPC_SERVER, true, call_args, LANE_CALL_ARGS},
    [LANE_OWNER_CALLS] = {"notify", THRONG_RPC_OWNER, true, call_args, LANE_CALL_ARGS},
};

void lane_init(struct lane lanes[LANE_KINDS], uint32_t player, uint32_t input_bytes)
{
    for (enum lane_kind kind = 0; kind < LANE_KINDS; kind++)
        lanes[kind] = (struct lane){
            .name = (uint64_t)player * LANE_KINDS + kind,
            .message_bytes = kind == LANE_INPUTS ? input_bytes : LANE_CALL_BYTES,
        };
}

static void fill(const struct lane *lane, uint64_t number, uint8_t *data)
{
    struct dice dice = dice_from_seed(lane->name << 32 ^ number, DICE_LANES);
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= lane->message_bytes; at += sizeof(uint64_t))
        put_u64(data + at, dice_u64(&dice));
    for (; at < lane->message_bytes; at++)
        data[at] = (uint8_t)dice_u64(&dice);
}

void lane_next(struct lane *lane, uint8_t *data)
{
    fill(lane, ++lane->sent, data);
}

static bool was_sent(const struct lane *lane, uint64_t number, const void *data, size_t size)
{
    uint8_t sent[THRONG_MAX_INPUT_BYTES];
    fill(lane, number, sent);
    return number <= lane->sent && size == lane->message_bytes && memcmp(data, sent, size) == 0;
}

/* A new connection counts from 1 again. What the old one had not delivered by then is lost. */
static void follow_rejoin(struct lane *lane, uint64_t number, const void *data, size_t size)
{
    uint64_t rejoined = lane->rejoined;
    if (rejoined == lane->earlier ||
        (lane->newest == lane->earlier && lane->earlier + number <= rejoined &&
         was_sent(lane, lane->earlier + number, data, size)))
        return;
    lane->lost += rejoined - lane->newest;
    lane->newest = lane->earlier = rejoined;
}

void lane_take(struct lane *lane, uint64_t number, uint64_t lost, const void *data, size_t size)
{
    if (number == lost + 1)
        follow_rejoin(lane, number, data, size);
    number += lane->earlier;
    if (number != lane->newest + lost + 1 || !was_sent(lane, number, data, size))
        lane->wrong++;
    if (lost)
        lane->lost += lost;
    if (number > lane->newest)
        lane->newest = number;
}

void lane_next_call(struct lane *lane, uint8_t data[LANE_CALL_BYTES],
                    struct throng_value args[LANE_CALL_ARGS])
{
    lane_next(lane, data);
    args[ARG_NUMBER] = throng_uint(lane->sent);
    args[ARG_DATA] = throng_bytes(data, LANE_CALL_BYTES);
}

void lane_take_call(struct lane *lane, const struct throng_value args[LANE_CALL_ARGS])
{
    lane_take(lane, args[ARG_NUMBER].as.natural, 0, args[ARG_DATA].as.span.data,
              args[ARG_DATA].as.span.size);
}
