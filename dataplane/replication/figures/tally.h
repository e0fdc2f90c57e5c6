/*
 * The tally: what is sent, by class and by property. Reading each record back costs several times
 * as much as sending it, so only a few ticks of each pass are tallied, and each stands for many.
 */
#pragma once

#include "dataplane/connection/arena.h"
#include "dataplane/meters.h"

struct actor;
struct item;
struct run;
struct tick;

struct account {
    _Atomic uint64_t updates, bits;
};

/* The shard writes it, and any thread may read the accounts. */
struct tally {
    struct account *classes;    /* by index */
    struct account *properties; /* a hash table; those that find no room in it are not counted */
    _Atomic uint32_t *keys;
    uint32_t stride, skips; /* of the pass's ticks: one in so many, after so many more */
};

struct tally tally_in(struct arena *arena);

void tally_begin_pass(struct tally *tally, uint32_t connections, uint64_t pass);

/* For how many ticks the next stands, or 0 if it is not tallied. */
static inline uint32_t tally_next(struct tally *tally)
{
    if (LIKELY(tally->skips--))
        return 0;
    tally->skips = tally->stride - 1;
    return tally->stride;
}

/* For what a tick with a `tally_weight` has put in its parcel. */
void tally_run(const struct tick *tick, const struct run *run);
void tally_item(const struct tick *tick, const struct item *item, const struct actor *actor);
void tally_bulk(const struct tick *tick, const struct actor *actor, uint32_t property, size_t size);

struct spending tally_of_class(const struct tally *tally, uint32_t cls);
struct spending tally_of_property(const struct tally *tally, uint32_t cls, uint32_t property);
