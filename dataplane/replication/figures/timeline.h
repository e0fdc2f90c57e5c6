/* When a shard first saw each of the latest frames. A snapshot does not say when it was made. */
#pragma once

#include "protocol/base/common.h"

enum {
    TIMELINE_FRAMES = 1024
};

struct timeline {
    uint64_t first, newest;            /* frames; `first` is 0 until one has been seen */
    uint64_t seen_us[TIMELINE_FRAMES]; /* as a ring */
};

/* Returns whether the frame is new. Those that were skipped count as seen with it. */
static inline bool timeline_follow(struct timeline *timeline, uint64_t frame, uint64_t now_us)
{
    if (LIKELY(frame == timeline->newest))
        return false;
    timeline->first = timeline->first ?: frame;
    for (uint64_t back = 0; back < min_u64(frame - timeline->newest, TIMELINE_FRAMES); back++)
        timeline->seen_us[(frame - back) % TIMELINE_FRAMES] = now_us;
    timeline->newest = frame;
    return true;
}

static inline bool timeline_has(const struct timeline *timeline, uint64_t frame)
{
    return timeline->first && frame >= timeline->first &&
           timeline->newest - frame < TIMELINE_FRAMES;
}

static inline uint64_t timeline_age_us(const struct timeline *timeline, uint64_t frame,
                                       uint64_t now_us)
{
    return now_us - timeline->seen_us[frame % TIMELINE_FRAMES];
}

/* Since a later frame came. Frames that it no longer has are taken to have come as often. */
static inline uint64_t timeline_outdated_ms(const struct timeline *timeline, uint64_t frame,
                                            uint64_t now_us)
{
    if (frame >= timeline->newest)
        return 0;
    uint64_t later = timeline->newest - frame;
    uint64_t known =
        min_u64(min_u64(later, TIMELINE_FRAMES), timeline->newest - timeline->first + 1);
    uint64_t age_ms = timeline_age_us(timeline, timeline->newest - known + 1, now_us) / US_PER_MS;
    return known == later ? age_ms : age_ms * later / known;
}

/* Between two frames in a row, from this one on. */
static inline uint64_t timeline_longest_lull_us(const struct timeline *timeline, uint64_t frame)
{
    uint64_t longest_us = 0;
    for (; frame < timeline->newest && timeline_has(timeline, frame); frame++)
        longest_us = max_u64(longest_us, timeline->seen_us[(frame + 1) % TIMELINE_FRAMES] -
                                             timeline->seen_us[frame % TIMELINE_FRAMES]);
    return longest_us;
}
