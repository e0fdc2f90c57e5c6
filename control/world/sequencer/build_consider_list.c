/*
 * BuildConsiderList: which actors are due in this frame.
 *
 * Only an actor that was written can be, so the rest of the world costs nothing. Each actor's
 * updates fall on its own grid of times, at a random phase: that keeps actors from falling due
 * together, and keeps each one's mean rate whatever the timing of commits.
 */
#include "control/world/sequencer/sequencer.h"

/* The finaliser of SplitMix64. */
static uint64_t scatter(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static void schedule(const struct sequencer *sequencer, struct tracked *actor, uint64_t now_us)
{
    uint64_t period_us = sequencer->classes[actor->cls].period_us;
    if (!period_us)
        return;
    if (actor->is_new)
        actor->next_update_us =
            now_us + 1 + scatter(actor->guid ^ sequencer->phase_salt) % period_us;
    else if (now_us >= actor->next_update_us)
        actor->next_update_us = now_us + period_us - (now_us - actor->next_update_us) % period_us;
}

void build_consider_list(struct sequencer *sequencer, uint64_t now_us)
{
    struct indices *written = &sequencer->written;
    uint32_t waiting = 0;

    sequencer->considered.count = 0;
    sequencer->next_due_us = UINT64_MAX;
    for (uint32_t i = 0; i < written->count; i++) {
        struct tracked *actor = &sequencer->actors[written->items[i]];
        if (now_us >= actor->next_update_us || actor->forced || actor->destroyed) {
            schedule(sequencer, actor, now_us);
            actor->listed = false;
            indices_push(&sequencer->considered, written->items[i]);
        } else {
            sequencer->next_due_us = min_u64(sequencer->next_due_us, actor->next_update_us);
            written->items[waiting++] = written->items[i];
        }
    }
    written->count = waiting;
}
