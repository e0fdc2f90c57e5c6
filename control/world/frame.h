/*
 * A frame: one step of the world, as bytes. The sequencer writes it, and the builder needs nothing
 * else to make the next snapshot.
 *
 *     u16 FRAME_VERSION | u64 number | u64 when it was made | u64 world time | entries
 *
 * Both times are in microseconds. A frame that a timer makes has the world time of the last commit.
 * An entry is a u8 and its fields. Entries name actors and classes by index. An actor's index
 * returns no sooner than the frame after its DESTROY or TEAR_OFF.
 */
#pragma once

#include "protocol/base/bytes.h"

enum {
    FRAME_VERSION = 1,
    FRAME_HEADER_BYTES = 26,
};

enum entry_type {
    ENTRY_CLASS = 1,        /* u64 NetGUID, u32 size, its definition; it takes the next index */
    ENTRY_SPAWN = 2,        /* u32 actor, u64 NetGUID, u16 class, u64 owner, its core */
    ENTRY_CHANGE = 3,       /* u32 actor, u16 count; each u8 property, its stored form */
    ENTRY_OWNER = 4,        /* u32 actor, u64 client id */
    ENTRY_VIEW_ACTOR = 5,   /* u64 client id, u8 viewer, u32 actor or NO_ACTOR */
    ENTRY_VIEW_POINT = 6,   /* u64 client id, u8 viewer, f64 x, y, z, f64 yaw in degrees */
    ENTRY_TRAIT = 7,        /* u32 actor, u8 trait, u64; a link is an index plus one, or 0 */
    ENTRY_CLIENT_TRAIT = 8, /* u64 client id, u8 trait, u64 */
    ENTRY_HIDE = 9,         /* u32 actor, u64 client id, u8 whether hidden */
    ENTRY_SLEEP = 10,       /* u32 actor */
    ENTRY_ASSET = 11,       /* u8 size, its path */
    /* u32 actor, u32 count; each u8 property, u8 whether initial, u16 cell, u32 size, the item */
    ENTRY_BULK = 12,
    ENTRY_URGE = 13, /* u32 actor, which was forced and has bands */
    ENTRY_PLACEMENT =
        14, /* u32 actor, u64 level's key, u64 its hash, u32 number; before a CHANGE */
    ENTRY_SUBOBJECT = 15, /* u32 actor, u32 its outer */
    ENTRY_ADMIT = 16,     /* u64 client id, u64 connection id */
    /* u64 client id, u64 connection id, u8 whether loaded, u16 number, u64 key, u64 hash */
    ENTRY_LEVEL = 17,
    ENTRY_STATE = 18, /* u32 actor, its state padded to words: a compact class's CHANGE */
    ENTRY_WORLD = 19, /* u64 the id that the world adopts */
    /* These come last, and the calls first of them. */
    ENTRY_CALL = 64, /* u32 actor, u8 RPC, u32 size, its arguments */
    /* u64 series, u64 the number before the next call's, u8 whether that is only for edges */
    ENTRY_NUMBER = 65,
    ENTRY_LAPSE = 66,    /* u8 enum lapse, u64 client id */
    ENTRY_TEAR_OFF = 67, /* u32 actor */
    ENTRY_DESTROY = 68,  /* u32 actor */
};

enum {
    MAX_ENTRY_HEAD_BYTES = 48 /* any entry, without its values or its definition */
};

static inline size_t padded_to_words(size_t size)
{
    return round_up(size, sizeof(uint64_t));
}

/* Copies at least one word, and all of the last. For a few it is quicker than memcpy(). */
static inline void copy_words(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t at = 0;
    do
        put_u64(to + at, load_uint(from + at, sizeof(uint64_t)));
    while ((at += sizeof(uint64_t)) < size);
}
