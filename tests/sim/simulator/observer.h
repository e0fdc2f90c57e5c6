/*
 * How a client is watched. Each is watched twice: as it is, and through a *witness*, a client with
 * the same keys that hears every packet at the port.
 */
#pragma once

#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "tests/sim/rig/rig.h"
#include "tests/sim/simulator/history.h"

enum {
    PLAY_LEVELS = 2,
    PLAY_PLACEMENTS = 70,
    ACTOR_WORDS = REF_ACTORS / 64,
};

/* A replica as the callbacks have told of it. */
struct copy {
    bool held, destroyed;
    bool unchecked, bulk_unchecked; /* a callback has changed it */
    bool carried;                   /* its state is as a call brought it, and no moment had */
    enum throng_proxy proxy;
    uint64_t frame;
    uint64_t spawned_us, recorded_us;
    uint32_t shown;                  /* the earliest moment that its values can be from */
    uint32_t entitled;               /* the moment of its frame before this packet */
    uint32_t last_call;              /* of a subobject: the last reliable one that ran */
    uint64_t values[REF_PROPERTIES]; /* fingerprints, also of bulk values */
    uint16_t targets[REF_PROPERTIES];
    /* Sets of actors, for the references that `resolved_within` tells of. */
    uint64_t named[REF_PROPERTIES][ACTOR_WORDS], resolved[REF_PROPERTIES][ACTOR_WORDS];
};

struct item_copy {
    uint64_t value;   /* a fingerprint, or 0 */
    uint32_t version; /* the earliest that it can be, or have been */
};

struct observer {
    struct visit *visit;
    const char *name;
    struct throng_client *client;
    uint64_t payload_bytes;
    struct copy copies[REF_ACTORS];
    uint64_t held[ACTOR_WORDS];
    struct item_copy *items; /* as the inventory's */
    uint32_t item_capacity;
    uint32_t assets; /* a bit for each of `asset_paths` */

    uint32_t last_call;    /* the last reliable one that ran */
    uint32_t settled_call; /* the last of those that have been accounted for */

    bool entered, synced, sync_unchecked;
    uint32_t space;
    uint64_t entered_frame;
    uint32_t synced_moment;

    bool placements_gone[PLAY_LEVELS][PLAY_PLACEMENTS], levels_refused[PLAY_LEVELS];
};

/* A third ear with the same keys, for the decrypted bytes themselves. */
struct wiretap {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_PORTABLE_KEY_BYTES];
    struct link link;
    struct dialer dialer;
};

enum edition {
    NO_EDITION,
    TRUE_EDITION,
    OTHER_EDITION, /* of a level: the same name, with other values */
    EDITIONS,
};

/* One attempt to connect, and the connection that comes of it. */
struct visit {
    struct play *play;
    uint32_t client, number;
    struct player *player;
    struct observer real, witness;
    struct wiretap *wiretap;
    bool troubled; /* its link or its port has had a fault, or its join has been held up */
    bool kicked;
    bool has_streamed; /* the witness must send the same entries, to accept their TAKEN */
    uint64_t dialled_us, linked_us, troubled_us, calm_from_us, sent_us;
    uint64_t busy_us;  /* when it was last sent a long packet */
    double debt_bytes; /* sent, less what its rate has paid for, as of `sent_us` */

    bool manual_ready, ready_early;
    uint64_t ready_frame; /* of the last `entered` that it has answered, plus 1 */
    uint64_t ready_us;

    enum edition editions[PLAY_LEVELS];
    uint64_t loaded_us[PLAY_LEVELS];
    uint32_t last_call;      /* the last reliable one of its own that ran */
    uint32_t committed_call; /* and the last before a commit */
};

static inline bool observer_is_witness(const struct observer *observer)
{
    return observer == &observer->visit->witness;
}

static inline bool visit_is_connected(const struct visit *visit)
{
    return throng_client_state(visit->real.client) == THRONG_CLIENT_CONNECTED &&
           throng_client_state(visit->witness.client) == THRONG_CLIENT_CONNECTED;
}

/* It has no deadlines for this long. */
static inline void visit_disturb(struct visit *visit, uint64_t for_us)
{
    visit->calm_from_us = max_u64(visit->calm_from_us, visit->player->rig->now.us + for_us);
}

/* observer.c */
void observer_start(struct observer *observer, struct visit *visit, const char *name,
                    const uint8_t *token, struct throng_client_options options);
uint32_t observer_actor(const struct observer *observer, const struct throng_replica *replica);
struct copy *observer_copy(struct observer *observer, uint32_t actor); /* which must be held */
uint32_t observer_moment(const struct observer *observer);             /* of its last packet */

/* Whether it holds the actor, or has been shown it if that is temporary. */
bool observer_has(const struct observer *observer, uint32_t actor);

/* records.c */
void records_check(struct observer *observer, uint32_t actor, const struct throng_replica *replica);
void records_check_packet(struct observer *observer);

/* The earliest moment whose values the copy has, if it is right for `moment`. Otherwise 0. */
uint32_t records_match(const struct observer *observer, uint32_t actor, uint32_t moment);

/* Whether the copy has the values of `moment`, or of a later one. */
bool records_is_as_new(const struct observer *observer, uint32_t actor, uint32_t moment);

/* names.c: references and assets. */
void names_listen(struct throng_client_callbacks *callbacks);
void names_gather(struct observer *observer, uint32_t actor, const struct throng_replica *replica,
                  uint32_t properties);
void names_check_targets(struct observer *observer, uint32_t actor,
                         const struct throng_replica *replica);
bool names_have_paths(const struct observer *observer, uint32_t actor);

/* bulk.c */
void bulk_listen(struct throng_client_callbacks *callbacks);
void bulk_note(struct observer *observer, uint32_t actor, int property, uint64_t key,
               uint64_t value);
void bulk_check(struct observer *observer, uint32_t actor, const struct throng_replica *replica);
void bulk_forget(struct observer *observer, uint32_t actor);

/* Whether each item is as it may be shown in some moment from `first` to `last`. */
bool bulk_is_fresh(const struct observer *observer, uint32_t actor, uint32_t first, uint32_t last);

/* wiretap.c */
struct wiretap *wiretap_create(const uint8_t *token, struct throng_client_options options);

/* Returns whether the packet is a challenge to a new address. */
bool wiretap_hear(struct visit *visit, const uint8_t *data, size_t size);

/* What the texts of a bulk value repeat. `initial` is for one from its actor's first commit. */
void wiretap_mark(char *mark, uint32_t actor, int property, bool initial);
