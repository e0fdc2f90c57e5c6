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
};

/* All zero is none. */
struct loose_links {
    struct loose_link *all; /* at most one for each living actor */
    uint32_t count, capacity;
    struct map by_from;
    struct buffer missed;  /* u64 NetGUIDs of absent targets whose owners have missed a call */
    struct map has_missed; /* the same, as a set */

    /* By the commit in hand. */
    struct indices set;    /* in pairs: an actor whose owner link it sets, and the target */
    struct indices called; /* actors whose owners it calls reliably */
    struct buffer lapsed;  /* u64 ids of the clients that it shows to have missed a call */
};

void loose_links_free(struct loose_links *links);

/* The source sets an actor's owner link to this name. */
void loose_links_note(struct sequencer *sequencer, const struct source *source, uint32_t index,
                      uint64_t name);

/* Drops the link from this actor, if it has one. */
void loose_links_forget(struct loose_links *links, uint64_t from);

/* After a commit's operations, while the actors that it ends can still be looked at. */
void loose_links_finish_commit(struct sequencer *sequencer, const struct source *source);

/* After its frame: the next has the lapses. */
void loose_links_tell_edges(struct sequencer *sequencer);
