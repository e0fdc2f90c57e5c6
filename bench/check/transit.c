#include "bench/check/transit.h"

#include <inttypes.h>

bool transits_add(struct latencies *transits, uint64_t *timed, const struct passings *origin,
                  const struct passings *edge, struct throng_error *error)
{
    const struct passing *arrived = edge->at, *end = edge->at + edge->count;
    for (const struct passing *left = origin->at; left < origin->at + origin->count; left++) {
        while (arrived < end && arrived->frame < left->frame)
            arrived++;
        if (left->frame <= *timed || arrived == end)
            continue;
        if (arrived->us < left->us)
            return FAIL(error, THRONG_CONFLICT,
                        "an edge had frame %" PRIu64 " before it left the origin", left->frame);
        latencies_add(transits, arrived->us - left->us);
        *timed = left->frame;
    }
    return true;
}
