/*
 * A connection's channels: each is one actor on that connection, in a numbered slot.
 *
 * Slots come in blocks of 64 from the shard's pool, and a block keeps each fact as a bit for every
 * *lane*, so that most steps treat 64 channels at once. A channel's life:
 *
 *     opening -- an open is acked --> open -- closed --> closing -- the close is acked --> free
 */
#pragma once

#include "dataplane/replication/channels/locator.h"
#include "protocol/bounds.h"
#include "protocol/payload.h"

enum {
    MAX_BLOCKS = MAX_CHANNELS / BLOCK_SLOTS,
    FIRST_BLOCKS = 32, /* a connection names so many itself, and takes a table for more */
    MAX_FRONTS = MAX_NEAREST / BLOCK_SLOTS,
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

/* The first two are *ordinary*: each tick looks at them. The next two hold a crowd. */
enum block_kind {
    BLOCK_MOVING,
    BLOCK_RESTING, /* kept apart, so that whole blocks can sleep */
    BLOCK_CROWD,
    BLOCK_LEAN,  /* without an annex or bulk lanes, and known to the locator */
    BLOCK_FRONT, /* no slots of its own: see front.c */
};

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
    union {
        struct shared sent_ms; /* of an ordinary block */
        uint32_t visited;      /* of any other: each later frame's change is still to be noticed */
    };
    uint32_t id;     /* in the pool */
    uint16_t number; /* in the connection */
    uint8_t kind;    /* enum block_kind */

    _Alignas(CACHE_LINE_BYTES) uint32_t actors[BLOCK_SLOTS]; /* indices in the snapshot */
    uint32_t own_acked[BLOCK_SLOTS];
};

static_assert(offsetof(struct block, actors) == 2 * CACHE_LINE_BYTES,
              "a block's head is two lines");

union block_annex {
    uint32_t own_sent_ms[BLOCK_SLOTS];
    uint16_t slots[BLOCK_SLOTS]; /* of a front */
};

/* Each slot has a few blocks kept for it, so that a crowd cannot leave a latecomer with nothing. */
struct blocks {
    struct pool pool;
    struct pool lean; /* of the same array, with the ids that follow */
    struct pool tables;
    union block_annex *annexes; /* by id */
    struct locator locator;
    uint32_t kept_for_each;
    uint32_t kept; /* of those available */
};

struct blocks blocks_in(struct arena *arena, uint32_t slots, uint32_t channels_per_slot,
                        uint32_t crowd_channels_per_slot);

struct channels {
    uint32_t *block_ids;  /* 0 where a block fell empty: the pool's item of zeros */
    uint16_t block_count; /* up to the last that it has */
    uint16_t ordinary_count, crowd_count;
    uint32_t connection;              /* its slot */
    uint32_t front_ids[MAX_FRONTS];   /* it has the first for as long as it has a crowd */
    uint32_t first_ids[FIRST_BLOCKS]; /* a tick without a crowd reads nothing after these */
    uint32_t table;
    uint64_t crowds[MAX_BLOCKS / 64]; /* a bit for each block that holds one */
    uint64_t urgent[MAX_BLOCKS / 64]; /* those of them with an open or a close that cannot wait */
};

/* A channel, or with a NULL block none. */
struct channel {
    struct block *block;
    uint64_t lane;
};

/* It must not move afterwards. */
void channels_init(struct channels *channels, uint32_t connection);

static inline bool block_is_ordinary(const struct block *block)
{
    return block->kind < BLOCK_CROWD;
}

/* The first block from this one on whose bit is `wanted`, or a number past the last. */
static inline uint32_t channels_next(const struct channels *channels, const uint64_t *bits,
                                     bool wanted, uint32_t number)
{
    for (; number < channels->block_count; number = (number | 63) + 1) {
        uint64_t rest = (wanted ? bits[number / 64] : ~bits[number / 64]) >> number % 64;
        if (rest)
            return number + (uint32_t)__builtin_ctzll(rest);
    }
    return number;
}

static inline uint32_t channels_next_ordinary(const struct channels *channels, uint32_t number)
{
    return channels->crowd_count ? channels_next(channels, channels->crowds, false, number)
                                 : number;
}

/* Gaps count as ordinary. */
#define FOR_EACH_ORDINARY_BLOCK(number, channels)                                         \
    for (uint32_t number = 0;                                                             \
         ((number) = channels_next_ordinary(channels, number)) < (channels)->block_count; \
         (number)++)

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

/*
 * How many more channels the connection's limit and the pools allow: of any actor, or at the most
 * if all are of a crowd.
 */
uint32_t channels_room(const struct channels *channels, const struct blocks *blocks, bool crowd);

/*
 * A free lane, as opening and pending, in a block of that kind if it can be. None if there is no
 * room.
 */
struct channel channel_open(struct channels *channels, struct blocks *blocks, enum block_kind kind,
                            uint32_t actor, uint64_t frame, uint32_t sent_ms);

/* A walk over the blocks that may have channels of one index. A block may come twice. */
struct finder {
    struct search search; /* while its `bucket` is not NULL */
    uint32_t actor, number;
};

struct finder finder_of(const struct channels *channels, const struct blocks *blocks,
                        uint32_t actor);

/* The next such block and its lanes of that index, or NULL. */
struct block *finder_next(const struct channels *channels, const struct blocks *blocks,
                          struct finder *finder, uint64_t *lanes);

/* The channel of that index that is not known to be a destroyed actor's, if there is one. */
struct channel channels_find(const struct channels *channels, const struct blocks *blocks,
                             uint32_t actor);

/* Starts to load what either of those two needs of the locator. */
static inline void channels_prefetch(const struct channels *channels, const struct blocks *blocks,
                                     uint32_t actor)
{
    if (channels->crowd_count && blocks->lean.capacity)
        prefetch(locator_home(&blocks->locator, locator_key(channels->connection, actor)));
}

/* The next step: the first block that they will look in. */
void channels_prefetch_block(const struct channels *channels, const struct blocks *blocks,
                             uint32_t actor);

/* A channel that was never announced is free at once. */
void channel_close(struct block *block, uint64_t lane, bool destroyed);

void channels_free(struct block *block, uint64_t lanes);

/* False if the pool has none to spare. */
bool channels_add_front(struct channels *channels, struct blocks *blocks, uint32_t which);

/* These give back a block if it is empty, the fronts, and all. No note in flight may name them. */
void channels_trim(struct channels *channels, struct blocks *blocks, uint32_t number);
void channels_drop_fronts(struct channels *channels, struct blocks *blocks);
void channels_clear(struct channels *channels, struct blocks *blocks);
