/* A short game that uses every type and feature: the state that inputs meet, and their seeds. */
#pragma once

#include "tests/fuzz/harness.h"

enum {
    LEAD_ID = 1, /* the client that owns the hero */
    EXTRA_ID = 2,
    DRAMA_ACTS = 10,
};

struct drama {
    struct throng_server *server;
    const struct throng_class *hero_class, *crate_class, *tool_class, *arrow_class;
    throng_actor hero, crate, tool, placed[2];
    uint32_t acts_played;
};

extern const struct throng_level_spec drama_level;

/* Adds the classes. */
struct drama drama_begin(struct throng_server *server);

/*
 * Plays an act and commits. Act 0 spawns the cast. In order, all succeed; out of order, some calls
 * fail, and it returns false.
 */
bool drama_act(struct drama *drama, unsigned act);

/* A client's part: each RPC to the server that its replicas have, and an input. */
void drama_speak(struct throng_client *client);

/* Connects a player. The lead has loaded the level. */
struct player *drama_join(struct rig *rig, uint64_t client_id,
                          struct throng_client_options options);

/* Reads every byte of a value, as a game would, and checks that a string is UTF-8. */
void read_whole_value(struct throng_value value);
