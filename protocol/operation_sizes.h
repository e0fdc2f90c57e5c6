/* The bytes of a commit's operations, for those who make room to write them. See feed.h. */
#pragma once

enum {
    SPAWN_BYTES = 1 + 8 + 2 + 8, /* or a subobject's */
    LEVEL_BYTES = 1 + 8 + 8 + 8,
    PLACE_BYTES = 1 + 8 + 2 + 8 + 4,
    SET_OWNER_BYTES = 1 + 8 + 8,
    SET_TRAIT_BYTES = 1 + 8 + 1 + 8,
    HIDE_BYTES = 1 + 8 + 8 + 1,
    FIX_INITIAL_BYTES = 1 + 8,
    FORCE_BYTES = 1 + 8,   /* or a sleep's */
    DESTROY_BYTES = 1 + 8, /* or a tear-off's */
    ADMIT_BYTES = 1 + 8 + 8 + 4,
    KICK_BYTES = 1 + 8,
    WHOLE_BYTES = 1 + 8 + 8,
    CLAIM_BYTES = 1 + 8,
    CONSUMED_BYTES = 1 + 8,
    TIME_BYTES = 1 + 8,
    RAZE_BYTES = 1 + 8 + 4,
    TENURE_BYTES = 1 + 8 + 4 + 1,
    ALIAS_BYTES = 1 + 8 + 8,

    /* Without what follows: values, an item, arguments, a reason or a name. */
    WRITE_BYTES = 1 + 8 + 2 + 2,
    ITEM_BYTES = 1 + 8 + 2 + 1 + 1 + 4,
    CALL_BYTES = 1 + 8 + 2 + 1 + 4,
    REFUSE_BYTES = 1 + 8 + 8 + 1,
    HAND_OVER_BYTES = 1 + 8 + 8 + 1,
};
