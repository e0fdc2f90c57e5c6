/*
 * Each player's callbacks and the simulation's, as text: "spawn door, update door health". An actor
 * is the first word of its `name` property, or else "it".
 *
 *     spawn ACTOR                      update ACTOR PROPERTY...      despawn ACTOR REASON
 *     call ACTOR RPC                   asset PATH                    need CLASS
 *     add|change|remove ACTOR PROPERTY KEY                           resolve ACTOR PROPERTY TARGET
 *     enter SPACE     synced           gone LEVEL PLACEMENT          refuse LEVEL
 *
 *     ready CLIENT SPACE               load|conflict|unload CLIENT LEVEL
 */
#pragma once

#include "tests/sim/rig/rig.h"

#define SIMULATION ((const struct player *)NULL)

/* Each fills in the callbacks that are NULL. */
void transcript_listen(struct throng_client_callbacks *callbacks);
void transcript_listen_to_server(struct throng_server_callbacks *callbacks);

__attribute__((format(printf, 2, 3))) void transcript_add(const struct player *who,
                                                          const char *format, ...);

/* It lasts until the next entry. */
const char *transcript_of(const struct player *who);

/* How many entries are exactly this one. */
unsigned transcript_count(const struct player *who, const char *entry);

/* Whether it has these entries and no others, in any order. */
bool transcript_has(const struct player *who, const char *entries);

void transcript_forget(const struct player *who);
void transcript_free_all(void);
