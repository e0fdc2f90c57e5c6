/*
 * A WHOLE commit states all that its source has, and a claim asks for an actor's NetGUID.
 *
 * A claimed actor that lives is put back to what a spawn starts from, and the commit's operations
 * then apply as usual. Only the differences go into the frame.
 */
#pragma once

#include "control/world/sequencer/tenure.h"
#include "protocol/base/map.h"

struct operation;
struct sequencer;

/* What the commit in hand states and claims. It is all zero between commits. */
struct whole {
    bool is_stated;
    bool claims_count;
    uint64_t world_id, highest_guid;
    struct binding *former; /* the source's handles until now */
    uint32_t former_capacity;
    struct map claims;       /* by NetGUID: the class that it is spawned as, and CLAIM_IS_OWN */
    struct map rules_stated; /* a set: see whole_rules.c */
    struct buffer restated;  /* of struct restated */
    struct buffer tenures;   /* of struct stated_tenure */
    struct map tenures_by_guid;
};

enum {
    CLAIM_IS_OWN = 1 << 16 /* it lives, and is this source's */
};

/* A claimed actor that lives, and what it had. */
struct restated {
    struct annex *items; /* or NULL */
    uint64_t owner;
    uint32_t actor;
};

/* All zero if the commit has none for that actor. */
static inline struct stated_tenure whole_tenure(const struct whole *whole, uint64_t guid)
{
    uint32_t index = map_get(&whole->tenures_by_guid, guid);
    return index == MAP_NONE ? (struct stated_tenure){0}
                             : ((const struct stated_tenure *)whole->tenures.data)[index];
}

/* Validation ---------------------------------------------------------------------------------- */

/* Sets the source's handles aside. */
bool whole_check(struct sequencer *sequencer, struct source *source,
                 const struct operation *operation, struct throng_error *error);

/* `spawn` has passed. */
bool claim_check(struct sequencer *sequencer, const struct source *source,
                 const struct operation *spawn, uint64_t guid, struct throng_error *error);

static inline bool claim_allows_class(const struct whole *whole, uint64_t guid, uint32_t cls)
{
    uint32_t claimed = whole->claims.count ? map_get(&whole->claims, guid) : MAP_NONE;
    return claimed == MAP_NONE || claimed == cls;
}

/* Undoes those two, for any commit that is refused. */
void whole_refuse(struct sequencer *sequencer, struct source *source);

/* Applying, in this order --------------------------------------------------------------------- */

/* Ends what is not claimed. True if the spawns have no room until a frame has buried that. */
bool whole_clear_away(struct sequencer *sequencer, struct source *source);

/* Adopts the world id if that is due. */
void whole_begin(struct sequencer *sequencer, struct source *source);

/* As lifetime_begin(), but 0 also if the NetGUID cannot be had. */
uint64_t claim_spawn(struct sequencer *sequencer, struct source *source,
                     const struct operation *spawn, uint64_t guid);

/* After any commit. */
void whole_finish(struct sequencer *sequencer, const struct source *source);

/* whole_rules.c */

/* Notes what a late entry of a WHOLE commit states. True if that holds already. */
bool rules_repeat(struct sequencer *sequencer, const uint8_t *entry);

/* Each puts back to its default what the commit has not stated. */
void rules_take_back_actor(struct sequencer *sequencer, uint32_t index);
void rules_take_back_clients(struct sequencer *sequencer, const struct source *source);
