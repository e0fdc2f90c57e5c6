/* Which recent sequences have been seen: a replay window, and what an ack reports. */
#pragma once

#include "protocol/base/common.h"

enum {
    WINDOW_SEQUENCES = 64
};

/* All zero is empty. */
struct window {
    uint64_t newest;
    uint64_t seen; /* bit n: newest - n */
};

static inline bool window_has(const struct window *window, uint64_t sequence)
{
    uint64_t age = window->newest - sequence;
    return sequence <= window->newest && age < WINDOW_SEQUENCES && (window->seen >> age & 1);
}

/* Seen already, or too old to tell. */
static inline bool window_refuses(const struct window *window, uint64_t sequence)
{
    uint64_t age = window->newest - sequence;
    return sequence <= window->newest && (age >= WINDOW_SEQUENCES || (window->seen >> age & 1));
}

static inline void window_merge(struct window *window, struct window other)
{
    struct window newer = other.newest > window->newest ? other : *window;
    struct window older = other.newest > window->newest ? *window : other;
    uint64_t gap = newer.newest - older.newest;
    window->newest = newer.newest;
    window->seen = newer.seen | (gap < WINDOW_SEQUENCES ? older.seen << gap : 0);
}

static inline void window_add(struct window *window, uint64_t sequence)
{
    window_merge(window, (struct window){sequence, 1});
}
