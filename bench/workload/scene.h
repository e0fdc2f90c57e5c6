/* What a workload's world holds and does, as all parts of a run know it. */
#pragma once

#include "bench/workload/pose.h"

enum {
    MAX_HERDS = 3
};

/* Rovers of one class, which move and are sent at its rate. */
struct herd {
    const char *path;
    uint32_t count, update_hz;
};

/*
 * Actors are numbered from 0: first the players, then each herd, then the props, which never move.
 * Players and rovers are the *movers*. Client n owns player n and views from it.
 *
 * The simulation, the swarm, the checker and the appliance's settings all follow from this. What
 * a workload leaves zero, it does not have.
 */
struct scene {
    uint32_t players, props;
    double side_m; /* of the square that they are spread over */
    double mover_cull_m, prop_cull_m;
    double relevant_timeout_s;
    struct herd herds[MAX_HERDS];

    bool equipped; /* each player has a kit */
    bool placed;   /* the props are dormant, in a level that every client loads */
    double prop_changes_per_s;

    uint32_t input_bytes; /* from each client, in each frame */
    uint32_t calls_per_s; /* reliable, from each client and to each */

    bool drilled;         /* its game is the drill's, and only the size is taken from here */
    bool twinned, frozen; /* the drill tries tokens at a second appliance; it freezes an edge */

    uint32_t shots_per_s; /* projectiles, which have no place among the numbered actors */

    double join_within_s; /* every client asks by then, however many still wait for an answer */
    double rejoins_per_s; /* clients that leave and join again */

    /* A *crowd* has these: its players are all relevant to all, and share a client's budget. */
    uint32_t nearest, rate_bytes_per_s;

    uint32_t channels_per_connection; /* if the appliance's default will not do */
    uint32_t crowd_channels_per_connection;
};

static inline uint32_t scene_movers(const struct scene *scene)
{
    uint32_t movers = scene->players;
    for (size_t herd = 0; herd < MAX_HERDS; herd++)
        movers += scene->herds[herd].count;
    return movers;
}

static inline uint32_t scene_actors(const struct scene *scene)
{
    return scene_movers(scene) + scene->props;
}

/* NULL for a player or a prop. */
static inline const struct herd *scene_herd_of(const struct scene *scene, uint32_t actor)
{
    uint32_t place = actor - scene->players;
    for (const struct herd *herd = scene->herds; herd < scene->herds + MAX_HERDS; herd++) {
        if (place < herd->count)
            return herd;
        place -= herd->count;
    }
    return NULL;
}

/* Whether clients have more to say than acks. */
static inline bool scene_has_talk(const struct scene *scene)
{
    return scene->input_bytes || scene->calls_per_s;
}
