/* Ways to send something other than what the record says, to show that the check sees it. */
#pragma once

#include "bench/workload/scene.h"

/* X(NAME, name, whether a scene has what it takes) */
#define FAULTS(X)                                                                                  \
    X(NONE, "none", true)                                                                          \
    X(MISSING, "missing", true)          /* one player is withheld */                              \
    X(EXTRA, "extra", !scene->drilled)   /* a client gets an actor not in the record */            \
    X(TORN, "torn", true)                /* one player's yaw is a frame behind its position */     \
    X(STALE, "stale", true)              /* props that change, or one player, soon stop */         \
    X(LEAKED, "leaked", scene->equipped) /* one owner-only property goes to all */                 \
    X(ITEM, "item", scene->equipped)     /* one player's inventory is never edited */              \
    X(SERVER_CALL, "server_call", scene->calls_per_s) /* one client makes a call twice */          \
    X(OWNER_CALL, "owner_call", scene->calls_per_s)   /* one call to a client is left out */       \
    X(INPUT, "input", scene->input_bytes)             /* an input of two clients is wrong */       \
    X(DISCONNECTED, "disconnected", scene->drilled)   /* after a restart: one client is kicked, */ \
    X(BACKWARDS, "backwards", scene->drilled)         /* its player goes back to step 0, */        \
    X(LOST_CALL, "lost_call", scene->drilled)         /* a call of its is dropped, */              \
    X(DOUBLED_CALL, "doubled_call", scene->drilled)   /* each is applied twice, */                 \
    X(RENAMED, "renamed", scene->drilled)             /* it gets a second player, */               \
    X(LOST_OWNER_CALL, "lost_owner_call", scene->drilled)       /* a call to it is left out, */    \
    X(DOUBLED_OWNER_CALL, "doubled_owner_call", scene->drilled) /* or made twice, */               \
    X(DISOWNED, "disowned", scene->drilled)                     /* or its player has no owner */   \
    X(OTHER_WORLD, "other_world", scene->drilled)   /* clients expect another world id */          \
    X(REUSED_TOKEN, "reused_token", scene->twinned) /* the twin gets a good token */               \
    X(UNCUT, "uncut", scene->frozen)                /* too little is sent for NATS to cut an edge */

enum fault {
#define X(NAME, ...) FAULT_##NAME,
    FAULTS(X)
#undef X
    FAULT_COUNT
};

enum {
    FAULT_VICTIM = 0,       /* the player: its client is a full one */
    FAULT_LIGHT_VICTIM = 1, /* for inputs: its client is a light one, if any is */
    FAULT_MESSAGE = 2,      /* the number of the call or the input */
};

/* NULL after the last. */
static inline const char *fault_name(unsigned fault)
{
#define X(NAME, name, ...) name,
    static const char *const names[FAULT_COUNT + 1] = {FAULTS(X)};
#undef X
    return names[fault];
}

static inline bool fault_suits(enum fault fault, const struct scene *scene)
{
#define X(NAME, name, suits) (suits),
    const bool suited[] = {FAULTS(X)};
#undef X
    return suited[fault];
}
