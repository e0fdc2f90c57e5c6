/*
 * The NetGUIDs that another daemon may have issued in this world: this one's last life, or one that
 * stood in for it. Only those can be claimed for a new actor, and each only once.
 *
 * On hearing of such a one the world *leaps*: it issues from far above it, since another source may
 * know higher ones. How far differs by life, so two lives that hear the same do not issue the same.
 */
#pragma once

#include "protocol/base/map.h"

struct sequencer;

enum {
    MAX_LEAPS = 64
};

struct inheritance {
    uint64_t leap;
    struct {
        uint64_t first, end;
    } spans[MAX_LEAPS]; /* that were leapt over */
    uint32_t span_count;
    struct map buried; /* a set of those in them that have ended here */
    bool grants_all;
};

void inheritance_init(struct inheritance *inheritance, uint64_t own_world_id);

/* For a world that has issued none, and adopts an id. */
void inheritance_begin(struct sequencer *sequencer, uint64_t highest_guid);

/* For a mirror, whose original alone says which NetGUIDs there are. */
void inheritance_claim_all(struct sequencer *sequencer);

/* Whether a new actor may have this NetGUID, which no actor has. The world may leap for it. */
bool inheritance_grant(struct sequencer *sequencer, uint64_t guid);

/* Whether a source that has yet to restore could bring an actor with this NetGUID, which none has.
 */
bool inheritance_may_grant(const struct sequencer *sequencer, uint64_t guid);

/* For any actor that ends. */
void inheritance_bury(struct inheritance *inheritance, uint64_t guid);
