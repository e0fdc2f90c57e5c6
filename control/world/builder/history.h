/* The readings of one section's gauges that its deltas are measured from. See schema/record.h. */
#pragma once

#include "control/world/frame.h"
#include "protocol/schema/class.h"

enum {
    /* A delta reaches this many changes back. A channel further behind gets the full record. */
    DELTA_CHANGES = 8,
    /* A deep brief's reaches between once and twice as many as this. */
    ANCHOR_CHANGES = 192,
};

struct reading {
    uint64_t version;
    uint32_t gauges[]; /* as they stood after it */
};

enum {
    READING_NOW,
    READING_RING,
    READING_OLD_ANCHOR = READING_RING + DELTA_CHANGES,
    READING_NEW_ANCHOR,
    READING_COUNT,
};

struct history {
    uint8_t *readings;
    uint32_t changes; /* since it began; if that wraps, it only begins again */
    uint16_t reading_size;
    uint8_t until_anchor; /* in changes */
};

static inline size_t reading_size(const struct section *section)
{
    return round_up(sizeof(struct reading) + section->gauge_count * sizeof(uint32_t), 8);
}

static inline struct reading *history_at(const struct history *history, size_t place)
{
    return (struct reading *)(history->readings + place * history->reading_size);
}

/* `room` holds READING_COUNT readings. Histories of different `phase` move their anchors apart. */
static inline struct history history_begin(uint8_t *room, const struct section *section,
                                           uint64_t version, uint32_t phase)
{
    struct history history = {memset(room, 0, reading_size(section)),
                              .reading_size = (uint16_t)reading_size(section),
                              .until_anchor = (uint8_t)(1 + phase % ANCHOR_CHANGES)};
    history_at(&history, READING_NOW)->version = version;
    return history;
}

static inline const struct reading *history_oldest(const struct history *history)
{
    if (LIKELY(history->changes >= DELTA_CHANGES))
        return history_at(history, READING_RING + history->changes % DELTA_CHANGES);
    return history_at(history, history->changes ? READING_RING : READING_NOW);
}

static inline const struct reading *history_anchor(const struct history *history)
{
    return history_at(history, history->changes ? READING_OLD_ANCHOR : READING_NOW);
}

static inline void history_copy(const struct history *history, size_t to, size_t from)
{
    copy_words((uint8_t *)history_at(history, to), (uint8_t *)history_at(history, from),
               history->reading_size);
}

/* The gauges of this frame's version, which begins with its first change. */
static inline uint32_t *history_gauges(struct history *history, uint64_t frame)
{
    struct reading *now = history_at(history, READING_NOW);
    if (now->version == frame)
        return now->gauges;
    if (UNLIKELY(!history->until_anchor-- || !history->changes)) {
        history_copy(history, READING_OLD_ANCHOR,
                     history->changes ? READING_NEW_ANCHOR : READING_NOW);
        history_copy(history, READING_NEW_ANCHOR, READING_NOW);
        history->until_anchor = (uint8_t)min_u64(history->until_anchor, ANCHOR_CHANGES - 1);
    }
    history_copy(history, READING_RING + history->changes++ % DELTA_CHANGES, READING_NOW);
    now->version = frame;
    return now->gauges;
}
