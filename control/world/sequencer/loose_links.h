/*
 * Loose links: an origin's notes of owner links to actors that have yet to be restored.
 *
 * Clients of edges go on owning such an actor through the origin's restart. So the link is tied in
 * the frame that restores its target, before their calls come. If a reliable call to the owner has
 * gone to nobody by then, that owner gets a lapse.
 */
#pragma once

#include "control/world/source.h"

struct sequencer;

struct loose_link {
    uint64_t from, to; /* NetGUIDs */
    uint64_t frame;    /* the last before the commit that set it */
    bool is_withdrawn, has_lost_call;
};

/* All zero is none. */
struct loose_links {
    struct loose_link *all;
    uint32_t count, capacity;
    struct map by_from; /* those that are not withdrawn */

    /* By the commit in hand: u64 NetGUIDs, of actors whose owners were called, and have lost one.
     */
    struct buffer called, owed_lapses;
};

void loose_links_free(struct loose_links *links);

/* The source sets an actor's owner link to this name. */
void loose_links_note(struct sequencer *sequencer, const struct source *source, uint32_t index,
                      uint64_t name);

/* A reliable call goes to an actor's owner. */
void loose_links_note_call(struct sequencer *sequencer, uint32_t index);

/* After the operations of a restore. */
void loose_links_tie(struct sequencer *sequencer, const struct source *source);

/* After a commit's frame, in which owners are worked out. */
void loose_links_review(struct sequencer *sequencer);
