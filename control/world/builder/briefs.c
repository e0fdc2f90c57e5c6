#include "control/world/builder/briefs.h"

#include "protocol/schema/record.h"

void brief_write(struct brief *brief, const struct actor *actor)
{
    if (brief_describe(brief, actor, actor_summarise(actor, actor->common)))
        actor_put_deltas(actor, actor->common, brief->delta);
}

void brief_write_deep(struct brief *deep, const struct brief *ordinary, const struct actor *actor,
                      const struct changelist *changelist)
{
    *deep = (struct brief){.version = ordinary->version};
    if (!changelist || !ordinary->reach)
        return;
    uint8_t deltas[sizeof deep->delta + MAX_DELTA_BYTES], *at = deltas;
    uint64_t since = brief_floor(actor);
    FOR_EACH_BIT (number, actor->common & SHARE_SECTIONS) {
        if (share_is_initial(actor->common, number)) {
            at = actor_put_deltas(actor, 1U << number, at);
        } else {
            const struct history *history =
                &changelist->histories[actor_part_index(actor->cls, number)];
            const struct reading *anchor = history_anchor(history);
            since = max_u64(since, anchor->version);
            at = record_write_delta(&actor->cls->layout->sections[number], changelist->state,
                                    anchor->gauges, history_at(history, READING_NOW)->gauges, at);
        }
        if (at > deltas + sizeof deep->delta)
            return;
    }
    memcpy(deep->delta, deltas, sizeof deep->delta);
    deep->delta_size = (uint8_t)(at - deltas);
    deep->reach =
        (uint8_t)min_u64((deep->version - (uint32_t)since) >> DEEP_REACH_SHIFT, UINT8_MAX);
}
