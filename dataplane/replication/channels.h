/*
 * A connection's channels: each is one actor on that connection, in a numbered slot.
 *
 * Slots come in blocks of 64 from the shard's pool, and a block keeps each fact as a bit for every
 * *lane*, so that most steps treat 64 channels at once. A channel's life:
 *
 *     opening -- an open is acked --> open -- closed --> closing -- the close is acked --> free
 */
#pragma once

#include "dataplane/connection/arena.h"
#include "protocol/bounds.h"
#include "protocol/payload.h"

enum {
    MAX_BLOCKS = MAX_CHANNELS / BLOCK_SLOTS
};

/*
 * A number for each lane, where most lanes have the same one: the frame of the last ack, say. The
 * lanes in `lanes` have `value`, and only the others use the array that goes with it. So a steady
 * block never touches that array.
 */
struct shared {
    uint64_t lanes;
    uint32_t value;
} __attribute__((packed, aligned(4)));

static inline uint32_t shared_get(const struct shared *shared, const uint32_t *own, uint64_t lane)
{
    return shared->lanes >> lane & 1 ? shared->value : own[lane];
}

static inline void shared_set(struct shared *shared, uint32_t *own, uint64_t lanes, uint32_t value)
{
    if (shared->value == value) {
        shared->lanes |= lanes;
        return;
    }
    FOR_EACH_BIT (lane, shared->lanes & ~lanes)
        own[lane] = shared->value;
    *shared = (struct shared){lanes, value};
}

static inline void shared_set_one(struct shared *shared, uint32_t *own, uint64_t lane,
                                  uint32_t value)
{
    shared->lanes &= ~bit_at(lane);
    own[lane] = value;
}

struct block {
    _Alignas(CACHE_LINE_BYTES) uint64_t used;
    uint64_t opening;
    uint64_t announced; /* an open has been sent, so the client may hold the actor */
    uint64_t closing;
    uint64_t destroyed; /* closing, and its actor is gone */
    uint64_t pinned;    /* a call in the stream names it, so its close must wait */
    uint64_t pending;   /* to be sent: left over, or lost */
    uint64_t uncommon;  /* its share is not a bystander's */
    uint64_t near;      /* in range at the last scan */
    uint64_t lingering; /* out of range, but kept for a while */
    uint64_t resting;   /* found at rest, and not seen to wake since */
    uint64_t asleep;    /* resting, and looked at once since: not visited */

    /* The frame of the newest acked packet; while opening, the frame in which the open began. */
    struct shared acked;
    struct shared sent_ms;
    uint32_t id;      /* in the pool */
    uint16_t number;  /* in the connection */
    bool for_resting; /* they are kept apart, so that whole blocks can sleep */

    _Alignas(CACHE_LINE_BYTES) uint32_t actors[BLOCK_SLOTS]; /* indices in the snapshot */
    uint32_t own_acked[BLOCK_SLOTS];
    uint32_t own_sent_ms[BLOCK_SLOTS];
    uint32_t linger_ms[BLOCK_SLOTS]; /* once announced: how long; while lingering: until when */
};

/* Each slot has a few blocks kept for it, so that a crowd cannot leave a latecomer with nothing. */
struct blocks {
    struct pool pool;
    uint32_t kept_for_each;
    uint32_t kept; /* of those available */
};

struct blocks blocks_in(struct arena *arena, uint32_t slots, uint32_t channels_per_slot);

static_assert(offsetof(struct block, actors) == 2 * CACHE_LINE_BYTES,
              "a block's head is two lines");

struct channels {
    uint16_t block_count; /* up to the last that it has */
    uint16_t blocks_held;
    uint32_t block_ids[MAX_BLOCKS]; /* 0 where a block fell empty: the pool's item of zeros */
};

static inline struct block *pool_block(const struct blocks *blocks, uint32_t id)
{
    return (struct block *)blocks->pool.items + id;
}

static inline uint32_t channel_slot(const struct block *block, uint64_t lane)
{
    return block->number * BLOCK_SLOTS + (uint32_t)lane;
}

/* Frames are kept cut short, which holds while no connection lasts 2^32 of them. */
static inline uint64_t channel_acked_frame(const struct block *block, uint64_t lane, uint64_t frame)
{
    return frame - ((uint32_t)frame - shared_get(&block->acked, block->own_acked, lane));
}

/* How many more channels the connection's limit and the pool allow. */
uint32_t channels_room(const struct channels *channels, const struct blocks *blocks);

/* A block with a free lane, of the right kind if it can be. There must be room. */
struct block *channels_find_room(struct channels *channels, struct blocks *blocks, bool resting);

/* Takes the block's first free lane, as opening and pending, and returns it. */
unsigned channel_open(struct block *block, uint32_t actor, uint64_t frame, uint32_t sent_ms);

/* A channel that was never announced is free at once. */
void channel_close(struct block *block, uint64_t lane, bool destroyed);

void channels_free(struct block *block, uint64_t lanes);

/* Gives back the blocks that are empty, or all of them. */
void channels_trim(struct channels *channels, struct blocks *blocks);
void channels_clear(struct channels *channels, struct blocks *blocks);
