/* Where control and a shard pass one inquiry at a time back and forth. */
#pragma once

#include "dataplane/inquiry.h"
#include "dataplane/replication/replicator.h"

/* While the two counts differ the rest is the shard's, and otherwise control's. */
struct desk {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t asked; /* by control */
    _Atomic uint64_t answered;                         /* by the shard */
    uint64_t kept_until_us;                            /* for whoever asked */
    struct impairer *impairer; /* made by control when it is first needed; owned */
    struct inquiry inquiry;
    struct reply reply;
};

/* For a desk of zeros. */
void desk_init(struct desk *desk, uint32_t shard);

/* As shard_inquire(). */
const struct reply *desk_inquire(struct desk *desk, const struct inquiry *inquiry, uint64_t *ticket,
                                 uint64_t now_us);

/* One that can be answered from this frame. */
static inline bool desk_has_inquiry(const struct desk *desk, uint64_t frame)
{
    return atomic_load_explicit(&desk->asked, memory_order_acquire) !=
               atomic_load_explicit(&desk->answered, memory_order_relaxed) &&
           desk->inquiry.least_frame <= frame;
}

void desk_answer(struct desk *desk, struct replicator *replicator, const struct snapshot *snapshot,
                 uint64_t now_us);
