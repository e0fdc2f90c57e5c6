/*
 * Part of <throng/server.h>: reading the actors of other simulations. See docs/simulations.md.
 *
 * A *neighbour* is an actor in a region that this server watches, over which it has no authority.
 * It is named by its NetGUID, or by the handle that it had before this server handed it over, and
 * changes only within a poll, sync or receive. These take one in place of a handle:
 * throng_server_get(), _item_count(), _find_item(), _next_item(), _class(), _owner(), _outer(),
 * _level() and _trait(). What they give of it names every actor by its NetGUID.
 */
#ifndef THRONG_SERVER_NEIGHBOURS_H
#define THRONG_SERVER_NEIGHBOURS_H

#include <math.h>
#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

#define THRONG_MAX_WATCHES 64

/* A box, with its faces. Bounds may be infinite; if all are, it has actors with no location too. */
struct throng_region {
    uint32_t space;
    double low[3], high[3];
};

/* At any height. */
static inline struct throng_region throng_rectangle(uint32_t space, double low_x, double low_y,
                                                    double high_x, double high_y)
{
    struct throng_region region = {space, {low_x, low_y, -HUGE_VAL}, {high_x, high_y, HUGE_VAL}};
    return region;
}

static inline struct throng_region throng_whole_space(uint32_t space)
{
    return throng_rectangle(space, -HUGE_VAL, -HUGE_VAL, HUGE_VAL, HUGE_VAL);
}

/*
 * Sets or moves the watch with this number, below THRONG_MAX_WATCHES, as of the next commit.
 * Watches may overlap. They last through cuts and restarts of the appliance, but not beyond this
 * server.
 */
THRONG_API enum throng_status throng_server_watch(struct throng_server *server, unsigned number,
                                                  struct throng_region region);

/* One that is not set is no change. */
THRONG_API enum throng_status throng_server_unwatch(struct throng_server *server, unsigned number);

THRONG_API bool throng_server_is_neighbour(const struct throng_server *server, throng_actor actor);

/* Walks their NetGUIDs in no order, between polls: start with `*cursor` at 0, and stop at 0. */
THRONG_API uint64_t throng_server_next_neighbour(const struct throng_server *server,
                                                 uint32_t *cursor);

#ifdef __cplusplus
}
#endif
#endif
