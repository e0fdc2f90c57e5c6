/* What the writer and the reader of layouts and definitions share. */
#pragma once

/* Which of a property's optional fields follow. */
enum {
    HAS_PRECISION = 1,
    HAS_RANGE = 2,
    HAS_BITS = 4,
    HAS_MAX_BYTES = 8,
    HAS_VALUES = 16,
    HAS_ANY = 31,
};

/* A layout's flags. */
enum {
    TEMPORARY = 1
};

/* A definition's flags. */
enum {
    ALWAYS_RELEVANT = 1,
    ONLY_RELEVANT_TO_OWNER = 2,
    ADAPTIVE = 4,
    HAS_PACING = 8, /* the other settings follow, then `nearest` and the bands */
    ALL_FLAGS = 15,
};

enum {
    LEADING_SETTINGS = 4,    /* those of class_settings[] that come before the flags */
    SHORTEST_ITEM_BYTES = 5, /* of a property or an RPC */
};
