/* What a client says to the simulation: the scene's inputs and calls, on its own clock. */
#pragma once

#include <throng/client.h>

#include "bench/check/record.h"
#include "bench/workload/fault.h"

struct voice {
    const struct record *record;
    uint32_t player;
    enum fault fault;
    bool hushed; /* it makes no more calls */
    uint64_t input_due_us, call_due_us;
};

/* Writes the input that is due, and returns its size, or 0. */
size_t voice_input(struct voice *voice, uint8_t data[THRONG_MAX_INPUT_BYTES], uint64_t now_us);

/* Hands a full client what is due. Whatever that refuses is then missing from its lane. */
void voice_speak(struct voice *voice, struct throng_client *client, uint64_t now_us);
