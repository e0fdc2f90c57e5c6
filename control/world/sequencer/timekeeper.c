#include "control/world/sequencer/timekeeper.h"

enum {
    LEAD_US = US_PER_S,
    ROUND_US = US_PER_S,
    LATEST_US = 250 * US_PER_MS, /* beyond it the source has paused, or has set its clock */
    SLEW = 32,                   /* world time gains one part in so many on the stamps, at most */
};

static void anchor(struct timekeeper *keeper, struct commit_time commit, uint64_t now_us)
{
    *keeper = (struct timekeeper){.time_us = keeper->time_us,
                                  .leader = commit.source,
                                  .led_us = now_us,
                                  .offset_us = now_us - commit.stamp_us,
                                  .round_began_us = now_us};
}

/* If every commit of a round was late, it is the source's clock that has fallen behind. */
static void follow(struct timekeeper *keeper, uint64_t late_us, uint64_t now_us)
{
    uint64_t paid_us = min_u64(min_u64(keeper->owed_us, late_us), (now_us - keeper->led_us) / SLEW);
    keeper->offset_us += paid_us;
    keeper->owed_us -= paid_us;
    keeper->least_late_us = min_u64(keeper->least_late_us, late_us);
    keeper->least_late_us -= min_u64(keeper->least_late_us, paid_us);
    keeper->led_us = now_us;
    if (now_us - keeper->round_began_us < ROUND_US)
        return;
    keeper->owed_us = keeper->least_late_us;
    keeper->least_late_us = UINT64_MAX;
    keeper->round_began_us = now_us;
}

void timekeeper_note(struct timekeeper *keeper, struct commit_time commit, uint64_t tick_us,
                     uint64_t now_us)
{
    uint64_t unled_us = keeper->leader ? now_us - keeper->led_us : UINT64_MAX;
    if (!commit.is_stamped || (commit.source != keeper->leader && unled_us < LEAD_US)) {
        if (unled_us >= 2 * tick_us)
            keeper->time_us = max_u64(keeper->time_us, now_us);
        return;
    }
    /* One that comes sooner than any before it wraps around, and is anchored as well. */
    uint64_t late_us = now_us - (commit.stamp_us + keeper->offset_us);
    if (commit.source == keeper->leader && late_us <= LATEST_US)
        follow(keeper, late_us, now_us);
    else
        anchor(keeper, commit, now_us);
    keeper->time_us = max_u64(keeper->time_us, commit.stamp_us + keeper->offset_us);
}
