/* How often one client of a crowd is sent each player, and those that are nearest to it. */
#pragma once

#include "bench/check/record.h"

enum {
    PACE_NEAREST = 30
};

struct pace;

/* The record's actors are all players. */
struct pace *pace_create(const struct record *record, uint32_t player);
void pace_destroy(struct pace *pace);

/* The client has been sent an actor as of a step that the record has. Times do not fall. */
void pace_note(struct pace *pace, uint32_t actor, uint64_t step, uint64_t heard_us);

/* Opens the window over which rates are read. What is heard at this very time comes before it. */
void pace_begin(struct pace *pace, uint64_t now_us);

/* Of the other players that were nearest to it in the step of each update, on average. */
double pace_nearest_hz(const struct pace *pace, uint64_t now_us);

/*
 * Of the actor that is updated least. It is reckoned over the waits that ended in the window, each
 * taken whole, so that it does not depend on where the window cuts them. The wait that is still
 * going on counts too, if it already lowers the rate. With no update in the window it is 0.
 */
double pace_slowest_hz(const struct pace *pace, uint64_t now_us);
