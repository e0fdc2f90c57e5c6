/*
 * A level: the map-placed actors that both ends have from their own files.
 *
 * Each time that a simulation adds a level, a *level actor* stands for it. Clients that have loaded
 * a level of that name hold it, and learn from it the hash and which placements were destroyed.
 */
#pragma once

#include "protocol/schema/class.h"

/* The properties of `level_class`. */
enum {
    LEVEL_HASH,      /* uint64 */
    LEVEL_DESTROYED, /* by a uint16 key k, a uint64 whose bit n is for placement 64k + n */
};
extern const struct throng_class_spec level_class;

struct throng_level {
    struct throng_level_spec spec; /* its own deep copy */
    uint64_t key;                  /* asset_guid() of its name */
    uint64_t hash;                 /* of its placements, as they were given */
    struct allocation *allocations;
};

/* A failure's message names the level and the placement. */
struct throng_level *level_create(const struct throng_allocator *allocator,
                                  const struct throng_level_spec *spec, struct throng_error *error);
void level_destroy(struct throng_level *level);

/* For the spec of a level that was created. docs/protocol.md defines it. */
uint64_t level_hash(const struct throng_level_spec *spec);

/* Writes the state that a placement starts from: the class's defaults, and then its values. */
bool level_state(const struct throng_level *level, uint32_t placement,
                 const struct throng_class *cls, uint8_t *state, struct throng_error *error);
