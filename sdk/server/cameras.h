/* The views that are not sent yet: for each client the last one set, in the roster's two stages. */
#pragma once

#include "protocol/base/map.h"
#include "sdk/server/roster.h"

enum {
    VIEW_POINT_BYTES = 1 + 8 + 4 * 8
};

/* An encoded operation. */
struct camera_move {
    uint8_t size; /* 0: none */
    uint8_t bytes[VIEW_POINT_BYTES];
};

struct camera {
    uint64_t client_id;
    struct camera_move moves[STAGE_COUNT];
};

/* All zero is an empty set. */
struct cameras {
    struct camera *items;
    uint32_t count, capacity;
    struct map by_client;
};

/* These replace the client's draft. */
bool cameras_follow(struct cameras *cameras, uint64_t client_id, uint64_t handle,
                    struct throng_error *error);
bool cameras_place(struct cameras *cameras, uint64_t client_id, const double point_and_yaw[4],
                   struct throng_error *error);

/* What cameras_encode() would write after cameras_hold(). */
size_t cameras_bytes(const struct cameras *cameras);
void cameras_hold(struct cameras *cameras);

/* Writes the held views and forgets them. Returns the end. */
uint8_t *cameras_encode(struct cameras *cameras, uint8_t *at);

void cameras_free(struct cameras *cameras);
