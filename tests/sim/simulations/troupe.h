/*
 * Three more simulations on the rig of story.h, whose own has only the classes. Ann and Bob are on
 * lossy links. A reliable call to the server must bear the number after its actor's health, and
 * becomes that health. So a call that is lost, repeated or out of order fails the test.
 */
#pragma once

#include "tests/sim/simulations/survivor.h"

struct sim {
    const char *name;
    struct throng_server *server;
    struct session *session;
    bool is_down;                  /* its feed carries nothing: it is cut, or stalled */
    bool is_deaf;                  /* it commits, but does not poll */
    const char *passes_to;         /* at once, all that it receives; or NULL */
    uint32_t received, lost;       /* callbacks */
    uint32_t calls, inputs;        /* the same */
    char from[MAX_NAME_BYTES + 1]; /* of the last that it received */
    throng_actor about;            /* of the last call */
};

enum {
    SIMS = 3,
    TROUPE_KEPT_BYTES = 16 << 10, /* of calls, before connections are paused */
};

extern struct sim sims[SIMS];
#define EAST (&sims[0])
#define WEST (&sims[1])
#define NORTH (&sims[2])

void troupe_start(void);
void troupe_stop(void);

/* Only the simulations, on a rig that the test has made. */
void troupe_gather(void);
void troupe_disband(void);

/* Ann and Bob, anew. */
void troupe_join(void);

/* Every simulation commits, and a tick passes. */
void troupe_frames(uint32_t count);

#define TROUPE_AWAIT(condition)                                       \
    do {                                                              \
        for (int patience = PATIENCE; !(condition); troupe_frames(1)) \
            if (!patience--)                                          \
                cr_assert_fail("%s", "never came true: " #condition); \
    } while (0)

#define SIM_OK(sim, status) \
    cr_assert_eq(status, THRONG_OK, "%s: %s", (sim)->name, throng_server_error((sim)->server))

/* A hero of survivor.h at the origin; and a pawn as its subobject. */
throng_actor sim_spawn(struct sim *sim, uint64_t owner);
throng_actor sim_spawn_within(struct sim *sim, throng_actor outer);

/* Commits, and carries its own feed alone. */
void sim_commit(struct sim *sim);
void sim_carry(struct sim *sim);

/* Its NetGUID, once the appliance has answered. */
uint64_t sim_guid(struct sim *sim, throng_actor actor);

uint64_t sim_get(const struct sim *sim, uint64_t guid, int property);
void sim_set(struct sim *sim, uint64_t guid, int property, struct throng_value value);
void sim_hand(struct sim *sim, uint64_t guid, const char *to);

/* The one with authority, or NULL. There must not be two. */
struct sim *holder_of(uint64_t guid);

/* These leave feeds down until they are mended. The first two carry so many bytes before. */
void sim_cut(struct sim *sim, size_t up_bytes, size_t down_bytes);
void sim_replace(struct sim *sim, size_t up_bytes, enum throng_start start);
void sim_lose_stream(struct sim *sim);
void troupe_restart_appliance(void);
void troupe_restart_with(void (*restart)(void));
void sim_mend(struct sim *sim);

void call_hero(const struct player *from, uint64_t guid, uint32_t number);

/* A value of a replica, or UINT64_MAX without one. */
uint64_t seen_by(const struct player *player, uint64_t guid, int property);
