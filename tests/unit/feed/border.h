/*
 * Three simulations in one world, each of which keeps a ledger of its neighbours from its callbacks
 * alone. border_check() holds that against what the others have themselves.
 */
#pragma once

#include <throng/server.h>

#include "tests/unit/feed/rig.h"

/* The properties of /Cart, after a crate's. /SlowCart has the same, and 5 updates a second. */
enum {
    SECRET = TARGET + 1, /* never sent to clients, as is the next */
    CARGO,               /* a collection, of bytes by uint8 */
    MAP,                 /* bulk bytes */
    STANDING,            /* no property: in a ledger, all else that can be read */
    LEDGER_COLUMNS,
};

enum {
    SIDES = 3,
    LEDGER_ROWS = 256,
    SIDE_WATCHES = 3,
};

struct side {
    struct simulation link;
    char name[2];
    const struct throng_class *cart, *slow_cart, *ghost; /* the last has no location */
    struct throng_region regions[SIDE_WATCHES];
    bool watches[SIDE_WATCHES];

    struct row {
        uint64_t guid, digests[LEDGER_COLUMNS];
    } ledger[LEDGER_ROWS];
    uint32_t rows;
    uint32_t entered, changed, left[THRONG_DEPARTURE_RESET + 1];
};

extern struct side sides[SIDES];

void border_start(void);
void border_stop(void);

/* A new process for that side. */
void side_start(struct side *side, enum throng_start start);
void side_cut(struct side *side);

/* With NULL it removes one. */
void side_watch(struct side *side, unsigned number, const struct throng_region *region);
throng_actor side_spawn(struct side *side, double x, double y);

/* A new world, to which no side has yet returned. */
void border_restart(void);

/* Lets a tick pass. */
void border_poll(void);

/* Every side commits, and all that follows is carried, over half a second. */
void border_settle(void);

/* Settles, and checks every side. Returns how many neighbours they have in all. */
uint32_t border_check(void);
