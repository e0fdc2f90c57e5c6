/* The parts of the scan. */
#pragma once

#include "dataplane/replication/stages.h"

/* find_relevant.c */

/* How an actor was found: a bit each, in its mark. */
enum {
    MARK_FOUND_BIT,
    MARK_NEAR_BIT, /* by distance */
    MARK_RESTING_BIT,
    MARK_GRANTED_BIT, /* by right, and so are its dependants in turn */
    MARK_LISTED_BIT,  /* as a newcomer */
};

/* The place from which a viewer searches a tier, or NULL if it does not. */
const struct place *eye_in(uint64_t tier, const struct place *place);

/*
 * Marks each actor that may be relevant, lists it in the replicator's `found`, perhaps twice, and
 * returns the end of the list. Rule 0 is left to the caller.
 */
uint32_t *find_relevant(const struct tick *tick);

/* The same for those that it has by right alone, listed from `end` on. */
uint32_t *find_granted(const struct tick *tick, uint32_t *end);

/* Gives each actor of a list this mark, and returns `end`. */
uint32_t *mark(uint8_t *marks, const uint32_t *actor, uint32_t *end, uint8_t how);

/* scan_whole.c */

/* Sets all that is relevant against all the channels. */
void scan_whole(struct tick *tick);

/* scan_changes.c */

/*
 * The same for the few actors that may have come or gone since a scan that left nothing out. False,
 * with nothing done, if they are too many.
 */
bool scan_changes(struct tick *tick);

/* scan_follow.c */

/* What a scan has seen of some of a block's lanes: for each bit of a mark, those that have it. */
struct sighting {
    uint64_t lanes, found, near, resting;
};

/* Has the channels stay, linger or close. */
void scan_follow(struct tick *tick, struct block *block, struct sighting sighting);

/* For an actor that was found so: whether it passes rule 0. */
bool scan_admits(const struct tick *tick, uint32_t actor, uint8_t how);

/* False if there is no room. An urgent one does not wait for its turn in a crowd. */
bool scan_open(struct tick *tick, uint32_t actor, uint8_t how, bool is_urgent);
