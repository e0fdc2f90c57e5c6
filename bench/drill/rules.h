/*
 * The drill's game, in which any loss shows. Its whole state is in its actors.
 *
 * Client n owns player n, and holds the players of its table, which lie far apart in a commit.
 * Every player has the number of the step, so a half frame shows as two numbers in one frame.
 * Two simulations share the players by the half of its walk that each is in.
 */
#pragma once

#include <throng/types.h>

#include "protocol/base/common.h"

enum {
    TABLE_SEATS = 8,
    BAG_KEYS = 4,
    BAG_STEPS = 16, /* between a player's edits of its bag */
    TELL_STEPS = 4, /* between calls to its owner */
    PACES = 16,     /* of a metre, before a player is back where it began */
    BALLAST_BYTES = 60000,
};

enum rule_property {
    RULE_POSITION,
    RULE_PLAYER,
    RULE_STEP,
    RULE_SUM,     /* the last, plus the player's number and the step's */
    RULE_BAG,     /* a collection, of the numbers of its last edits */
    RULE_HEARD,   /* the number of its client's last call */
    RULE_LOST,    /* calls that were skipped within a connection */
    RULE_CUT_OFF, /* and those that ended with one */
    RULE_DOUBLED,
    RULE_TOLD,    /* the number of the last call to its owner */
    RULE_BALLAST, /* for a group that has no member, so only edges are sent it */
    RULE_PROPERTIES,
};

/* Both are reliable. */
enum rule_rpc {
    RPC_COUNT, /* to the simulation */
    RPC_TELL,  /* to the owner, with only a number */
    RULE_RPCS,
};

enum rule_argument {
    ARGUMENT_NUMBER, /* from 1, through all of a client's connections */
    ARGUMENT_FIRST,  /* of this connection */
    RULE_ARGUMENTS,
};

extern const struct throng_class_spec rules_class;

static inline uint32_t rules_tables(uint32_t players)
{
    return (players + TABLE_SEATS - 1) / TABLE_SEATS;
}

static inline uint32_t rules_table(uint32_t players, uint32_t player)
{
    return player % rules_tables(players);
}

/* How many sit at that player's table. */
static inline uint32_t rules_company(uint32_t players, uint32_t player)
{
    return (players - 1 - rules_table(players, player)) / rules_tables(players) + 1;
}

static inline uint64_t rules_sum(uint32_t player, uint64_t step)
{
    return player * step + step * (step + 1) / 2;
}

/* The number of the player's last edit. Edit n puts n under the key n % BAG_KEYS. */
static inline uint64_t rules_edit(uint32_t player, uint64_t step)
{
    return (step + player % BAG_STEPS) / BAG_STEPS;
}

static inline uint32_t rules_holder(uint32_t player, uint64_t step)
{
    return (step + player) % PACES >= PACES / 2;
}

struct throng_value rules_position(uint32_t players, uint32_t player, uint64_t step);
