/*
 * The shard's innermost loop: the deltas of a block's briefs, copied end to end.
 *
 * Both routines take the lowest of `lanes` four at a time, and then the one to three that are left.
 * They stop before the first such group in which a brief fails the gate, leave in `lanes` those
 * that they did not take, and return the end. They may write BRIEF_COPY_SLACK_BYTES beyond it.
 */
#pragma once

#include "dataplane/replication/brief_pages.h"
#include "protocol/payload.h"

#ifdef __SSE4_1__
#include <smmintrin.h>
#endif

enum {
    BRIEF_GROUP = 4,
    BRIEF_COPY_SLACK_BYTES = BRIEF_GROUP * sizeof(struct brief),
};

/* A brief as four words. The third has `reach` on top, and the last is the version. */
typedef uint32_t brief_words
    __attribute__((vector_size(sizeof(struct brief)), aligned(4), may_alias));

/* A brief passes if none of its words is below that of `least`. */
struct brief_gate {
    brief_words least;
    const uintptr_t *pages;
};

static inline brief_words brief_least(uint8_t reach, uint32_t version)
{
    return (brief_words){0, 0, (uint32_t)reach << 24, version};
}

static inline brief_words brief_lesser(brief_words a, brief_words b)
{
#ifdef __SSE4_1__
    return (brief_words)_mm_min_epu32((__m128i)a, (__m128i)b);
#else
    return b ^ ((a ^ b) & (brief_words)(a < b));
#endif
}

/* The loads all come first, for a core that will not load past a store of unknown address. */
__attribute__((always_inline)) static inline bool brief_copy_group(const struct brief_gate *gate,
                                                                   const uint32_t *actors,
                                                                   size_t count, uint64_t *lanes,
                                                                   uint8_t **at)
{
    typedef uint64_t halves __attribute__((vector_size(sizeof(brief_words))));
    brief_words briefs[BRIEF_GROUP], least = gate->least;
    size_t sizes[BRIEF_GROUP];
    uint64_t rest = *lanes;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, rest &= rest - 1) {
        const struct brief *brief =
            brief_in_pages(gate->pages, actors[(unsigned)__builtin_ctzll(rest)]);
        briefs[i] = *(const brief_words *)brief;
        sizes[i] = brief->delta_size;
        least = brief_lesser(least, briefs[i]);
    }
    if (UNLIKELY(((halves)least)[1] != ((halves)gate->least)[1]))
        return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; *at += sizes[i++])
        memcpy(*at, &briefs[i], sizeof briefs[i]);
    *lanes = rest;
    return true;
}

__attribute__((always_inline)) static inline uint8_t *
brief_copy_scalar(const struct brief_gate *gate, const uint32_t actors[BLOCK_SLOTS],
                  uint64_t *lanes, uint8_t *at)
{
    unsigned count = count_bits(*lanes);
    for (; count >= BRIEF_GROUP; count -= BRIEF_GROUP)
        if (!brief_copy_group(gate, actors, BRIEF_GROUP, lanes, &at))
            return at;
    brief_copy_group(gate, actors, count, lanes, &at);
    return at;
}

typedef uint8_t *brief_copy_fn(const struct brief_gate *gate, const uint32_t actors[BLOCK_SLOTS],
                               uint64_t *lanes, uint8_t *at);

/* The twin for this CPU, or NULL. It is slower to start, and quicker for each brief. */
brief_copy_fn *brief_copy_wide(void);
