/* Joining: the stage that the appliance has put a client in, and how far the client is ready. */
#pragma once

#include <throng/client.h>

/* As MESSAGE_STAGE has it. All zero is before the first. */
struct progress {
    uint64_t step; /* twice the stage, plus 1 once it is synced */
    uint32_t space;
};

struct stages {
    struct progress heard;
    uint64_t told_step;     /* what the callbacks have come to */
    bool manual;            /* the game says when it is ready */
    uint64_t ready_stage;   /* the last that it said so for */
    uint64_t level_entries; /* queued by then; if not manual, before the first payload */
};

static inline bool stages_synced(const struct stages *stages)
{
    return stages->told_step & 1;
}

/* False if that is no news. */
bool stages_ready(struct stages *stages, uint64_t level_entries);

/* Adds a MESSAGE_STAGE to a payload, if it needs one. */
uint8_t *stages_write(const struct stages *stages, uint8_t *at);

/* The `entered` and the `synced` callback, if they are due. */
void stages_report_entry(struct stages *stages, const struct throng_client_callbacks *callbacks,
                         void *user);
void stages_report_sync(struct stages *stages, const struct throng_client_callbacks *callbacks,
                        void *user);
