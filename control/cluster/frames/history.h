/* The gists of the origin's frames that some edge may lack: see control/world/tap/gist.h. */
#pragma once

#include "control/world/tap/gist.h"
#include "protocol/base/queue.h"

/* With only `most_bytes` set, it is that of a world that has had no frame. */
struct frame_history {
    size_t most_bytes; /* beyond them the oldest go */
    struct byte_queue gists;
    uint64_t count;
    uint64_t start;     /* it has the gist of every frame after this one */
    uint64_t last_call; /* the last frame with a reliable call or a tear-off */
};

void frame_history_add(struct frame_history *history, uint64_t frame, const struct gist *gist);

/* Drops those up to this frame. */
void frame_history_trim(struct frame_history *history, uint64_t frame);

/*
 * The gists after this frame, as far as any has a call, until the history changes. There are none
 * unless it has them all; the edge then finds a gap in the numbers of the calls.
 */
struct reader frame_history_after(const struct frame_history *history, uint64_t frame);
