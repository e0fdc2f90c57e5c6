/*
 * ReplicateProperties: the common update, as one short copy of bytes that the
 * control thread encoded for everyone. Nothing is sent for an actor that has not changed.
 */
#include "dataplane/replication/stages.h"

enum {
    SHORT_REACH = 8, /* in frames: what a brief has at least, once its actor has changed so often */
    LEAST_WIDE = 8,  /* lanes that repay the wide routine's start */
};

/* As ages, frames that were cut short compare rightly across their wrap. */
struct ages {
    uint32_t frame;
    uint32_t noticed;
};

/* A quick test that a brief is of a change not yet noticed, and reaches far enough. */
struct gate {
    struct brief_gate briefs;
    uint64_t others; /* the lanes whose acks it does not allow for */
    bool is_deep;
};

static inline uint32_t acked_age(struct ages ages, const struct block *block, uint64_t lane)
{
    return ages.frame - shared_get(&block->acked, block->own_acked, lane);
}

/* Among several simulations' frames, an actor's changes reach further. One is asked for all. */
static inline bool is_far_behind(const struct block *block, uint64_t lanes, const struct gate *gate,
                                 uint64_t reach)
{
    return UNLIKELY(reach > SHORT_REACH) && lanes &&
           reach > brief_in_pages(gate->briefs.pages, block->actors[__builtin_ctzll(lanes)])->reach;
}

/* Mostly the lanes are in step, a few frames behind. Far behind, the last of them counts for all.
 */
__attribute__((always_inline)) static inline struct gate
gate_for(const struct tick *tick, const struct block *block, uint64_t lanes, struct ages ages)
{
    const struct snapshot *snapshot = tick->snapshot;
    struct replicator *replicator = tick->replicator;
    struct gate gate = {.briefs.pages =
                            brief_pages_of(&replicator->briefs, snapshot, &snapshot->briefs),
                        .others = ~block->acked.lanes};
    uint64_t reach = max_u64(ages.frame - block->acked.value, 1);
    if (is_far_behind(block, lanes, &gate, reach) &&
        snapshot->deep_since <= snapshot->frame - ages.noticed) {
        FOR_EACH_BIT (lane, lanes & gate.others)
            reach = max_u64(reach, ages.frame - block->own_acked[lane]);
        reach = ((reach - 1) >> DEEP_REACH_SHIFT) + 1;
        gate.briefs.pages =
            brief_pages_of(&replicator->deep_briefs, snapshot, &snapshot->deep_briefs);
        gate.others = 0;
        gate.is_deep = true;
    }
    /* It compares versions as they are, so it shuts for good when they wrap. */
    if (UNLIKELY(reach > UINT8_MAX || snapshot->frame >= UINT32_MAX))
        gate.others = UINT64_MAX;
    gate.briefs.least = brief_least((uint8_t)reach, ages.frame - ages.noticed + 1);
    return gate;
}

/* Takes lanes for as long as they pass the gate, by the wide routine if one is given. */
__attribute__((always_inline)) static inline uint8_t *copy_passing(const struct gate *gate,
                                                                   brief_copy_fn *wide,
                                                                   const struct block *block,
                                                                   uint64_t *lanes, uint8_t *at)
{
    uint64_t others = *lanes & gate->others, ahead = *lanes & (others - 1) & ~others;
    *lanes &= ~ahead;
    if (wide && count_bits(ahead) >= LEAST_WIDE) {
        struct brief_gate briefs = gate->briefs; /* copies, so that the rest stays in registers */
        uint64_t left = ahead;
        at = wide(&briefs, block->actors, &left, at);
        ahead = left;
    } else {
        at = brief_copy_scalar(&gate->briefs, block->actors, &ahead, at);
    }
    *lanes |= ahead;
    return at;
}

/* The brief, or else the deep one, that suits a copy so old. NULL if neither does. */
static inline const struct brief *brief_for(const struct tick *tick, const struct brief *brief,
                                            uint32_t actor, uint32_t behind)
{
    if (LIKELY(brief->reach >= behind))
        return brief;
    if (tick->snapshot->deep_since == UINT64_MAX)
        return NULL;
    const struct brief *deep = snapshot_deep_brief(tick->snapshot, actor);
    if (deep->version != brief->version || (uint32_t)deep->reach << DEEP_REACH_SHIFT < behind)
        return NULL;
    tick->replicator->deep_wanted = tick->snapshot->frame;
    return deep;
}

FOR_EACH_CPU uint64_t replicate_properties(const struct tick *tick, uint64_t lanes, struct run *run)
{
    struct block *block = run->block;
    uint64_t frame = tick->snapshot->frame, current = 0, unfit = 0;
    struct ages ages = {(uint32_t)frame, (uint32_t)(frame - tick_noticed_frame(tick, block))};
    struct gate gate = gate_for(tick, block, lanes, ages);
    const uintptr_t *pages = tick->replicator->briefs.origins;
    uint8_t *at = run->deltas + run->size;

    /* Where one lane needs a closer look, more mostly do. */
    brief_copy_fn *wide = tick->replicator->brief_copy_wide;
    for (uint64_t rest = lanes; rest; wide = NULL) {
        uint8_t *from = at;
        at = copy_passing(&gate, wide, block, &rest, at);
        if (UNLIKELY(gate.is_deep) && at > from)
            tick->replicator->deep_wanted = frame;
        for (int i = 0; i < BRIEF_GROUP && rest; i++, rest &= rest - 1) {
            uint64_t lane = (unsigned)__builtin_ctzll(rest);
            const struct brief *brief = brief_in_pages(pages, block->actors[lane]);
            uint32_t age = ages.frame - brief->version;
            if ((age >= ages.noticed && !(block->pending >> lane & 1)) ||
                age >= acked_age(ages, block, lane)) {
                current |= bit_at(lane);
            } else if ((brief = brief_for(tick, brief, block->actors[lane],
                                          acked_age(ages, block, lane) - age))) {
                size_t size = brief->delta_size;
                memcpy(at, brief, sizeof *brief);
                at += size;
            } else {
                unfit |= bit_at(lane);
            }
        }
    }
    block->pending = (block->pending | lanes) & ~current;
    run->lanes |= lanes & ~current & ~unfit;
    run->size = (uint32_t)(at - run->deltas);
    return unfit;
}
