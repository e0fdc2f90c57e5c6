/*
 * Authority, and how it passes from one source to another.
 *
 * An actor that is handed over is the receiver's at once, and *in transit* until that accepts it by
 * giving it a handle. The giver's handle becomes an *alias*: it names the actor, but cannot change
 * it. The giver keeps the actor's state until it is *released*, so after an outage both may claim
 * the actor. Its *tenure*, which counts its hand-overs, says whose claim is the later.
 */
#pragma once

#include "control/world/source.h"

struct client;
struct operation;
struct sequencer;

/* The setter of a client's setting that hangs on an actor in transit. */
#define SETTER_IN_TRANSIT UINT32_MAX

/* A hand-over that the commit in hand asks for. */
struct handing {
    uint32_t actor;
    bool is_repeated;  /* an earlier stream had it, so the receiver may have the actor */
    uint64_t last_run; /* the number of the last kept call that the giver ran before it */
    char to[MAX_NAME_BYTES + 1];
};

/* A TENURE of the commit in hand. */
struct stated_tenure {
    uint32_t tenure;
    bool is_given;
};

/* By the commit in hand. */
struct transfers {
    struct handing *handings;
    uint32_t handing_count, handing_capacity;
    struct indices moved; /* actors that have changed hands */
};

static inline bool tenure_is_after(uint32_t tenure, uint32_t other)
{
    return (int32_t)(tenure - other) > 0;
}

/* Validation: authority.c --------------------------------------------------------------------- */

/* Over the operation's actor. Spawns, and the operations that have a class, see to it themselves.
 */
static inline bool authority_is_needed(enum feed_operation type)
{
    return bit_at(type) &
           (bit_at(OPERATION_SET_OWNER) | bit_at(OPERATION_DESTROY) | bit_at(OPERATION_TEAR_OFF) |
            bit_at(OPERATION_SET_TRAIT) | bit_at(OPERATION_HIDE) | bit_at(OPERATION_FORCE_UPDATE) |
            bit_at(OPERATION_SLEEP) | bit_at(OPERATION_FIX_INITIAL) | bit_at(OPERATION_RAZE) |
            bit_at(OPERATION_REVIVE) | bit_at(OPERATION_HAND_OVER) | bit_at(OPERATION_MARK));
}

/* An actor that is gone, or that no source has, is anybody's. */
bool authority_check(const struct sequencer *sequencer, const struct source *source, uint64_t name,
                     struct throng_error *error);
bool authority_check_hand_over(const struct sequencer *sequencer, const struct source *source,
                               const struct operation *operation, struct throng_error *error);

/* Aliases: aliases.c -------------------------------------------------------------------------- */

void alias_make(struct source *source, struct binding *binding, struct alias alias);

/* The source's alias for an actor, or NULL. */
struct alias *alias_find(const struct source *source, uint64_t guid);

/* After a restart, a giver may repeat a hand-over of what the receiver has passed on since. */
static inline bool source_is_past(const struct source *source, uint64_t guid, uint32_t tenure)
{
    const struct alias *alias = alias_find(source, guid);
    return alias && !tenure_is_after(tenure, alias->tenure);
}

/* Frees its handle. Returns that, or 0 if there is none. */
uint64_t alias_drop(struct source *source, uint64_t guid);
void aliases_drop_all(struct source *source);

/* These two tell each source that has an alias for the actor. */
void aliases_release(const struct sequencer *sequencer, uint64_t guid);
void aliases_bury(const struct sequencer *sequencer, uint64_t guid);

/* Clients' settings: setters.c ---------------------------------------------------------------- */

/* A set: this viewer and, with the first, the client's traits. Only those that `setter` set. */
uint32_t settings_of_viewer(const struct client *client, unsigned viewer, uint32_t setter);

/* Those that hang on a view from the actor get another setter. `to` is NULL for in transit. */
void settings_pass(const struct sequencer *sequencer, uint32_t actor, uint32_t from,
                   const struct source *to);

/* After the frame: notes what the commit has set. Other simulations are told to forget theirs. */
void settings_note(const struct sequencer *sequencer, const struct source *source);

/* Whether a WHOLE commit repeats a setting that has gone with its actor. It tells the source. */
bool setting_is_stale(const struct sequencer *sequencer, const struct source *source,
                      uint64_t client_id, unsigned which);

/* Changing hands: tenure.c -------------------------------------------------------------------- */

/* For a TENURE that has passed. */
void tenure_state(struct sequencer *sequencer, const struct operation *operation);

/* As claim_spawn(). A later tenure takes the actor from its holder; an earlier gets an alias. */
uint64_t tenure_claim(struct sequencer *sequencer, struct source *source,
                      const struct operation *spawn, uint64_t guid);

/* An ALIAS. Returns its NetGUID, or 0 if that actor is gone for good. */
uint64_t tenure_alias(struct sequencer *sequencer, struct source *source,
                      const struct operation *operation);

/* Notes a HAND_OVER. It is carried out once the rest of the commit is applied. */
void tenure_note_hand_over(struct sequencer *sequencer, const struct source *source,
                           const struct operation *operation);

/* Puts an actor and its subobjects in transit to a source, which may be the one that has them. */
void tenure_transfer(struct sequencer *sequencer, uint32_t index, struct source *to,
                     uint64_t last_run);

/* The actor, if it is in transit to this source under that tenure. Else NO_ACTOR. */
uint32_t tenure_find_arrival(const struct sequencer *sequencer, const struct source *source,
                             uint64_t guid, uint32_t tenure);

/* Gives such an actor a handle. False if another actor has that index. */
bool tenure_accept(struct sequencer *sequencer, uint32_t index, uint64_t handle);
