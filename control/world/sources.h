/* Sources: who may have a name, and how long the world remembers one that is away. */
#pragma once

#include "control/world/news.h"
#include "protocol/feed.h"

/* A source without a name. It is told what happens from now on. */
struct source *world_attach(struct world *world, const struct source_events *events);

/* Its actors stay. One with a name is away, unless it has nothing. No event follows. */
void world_detach(struct world *world, struct source *source);

/* Sources with a name ------------------------------------------------------------------------- */

struct applicant {
    char name[MAX_NAME_BYTES + 1];
    uint64_t instance; /* not 0 */
    enum feed_intent intent;
};

/*
 * The source of that name, which is made if need be; or NULL if this process may not have it. The
 * caller must go on to start it or resume it.
 */
struct source *world_find_named(struct world *world, const struct applicant *applicant,
                                struct throng_error *error);

/* Of the events that it has now, or NULL. */
void *source_context(const struct source *source);

/* A new stream, with no class declared. Unless it takes up, its first commit must be WHOLE. */
void source_start(struct source *source, const struct applicant *applicant,
                  const struct source_events *events);

/* The same stream goes on, with other events. */
void world_resume(struct world *world, struct source *source, const struct source_events *events);

/* It is away, and `events` hear for it, of all but calls, until they are displaced. */
void world_leave(struct world *world, struct source *source, const struct source_events *events);

/* Tells of the arrivals and kept calls that its stream has not had, unless a WHOLE commit is due.
 */
void world_tell_waiting(struct world *world, struct source *source);

/* Takes the fields of an ACCEPT. An actor that is in transit to it no longer is passed over. */
bool world_accept(struct world *world, struct source *source, struct reader *in,
                  struct throng_error *error);

struct simulation_info {
    const char *name;
    bool is_away;
    uint64_t left_us;
    uint32_t actors;
    uint32_t in_transit; /* of those: handed to it, and not yet received */
    uint64_t kept_calls;
};

/* False after the last. */
bool world_simulation_at(const struct world *world, uint32_t index, struct simulation_info *info);

/* Destroys all that one who is away has left, and forgets it. */
bool world_forget(struct world *world, const char *name, uint64_t now_us,
                  struct throng_error *error);
