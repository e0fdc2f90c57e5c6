/* A world with one class and one source, whose commits a test writes by hand. */
#pragma once

#include "control/world/classes.h"
#include "control/world/controls.h"
#include "control/world/queries.h"
#include "control/world/sources.h"
#include "dataplane/snapshot.h"
#include "protocol/feed.h"

/* The class's properties. */
enum {
    POSITION,
    LEVEL, /* 0 to 9 */
    NAME,
};

extern struct stage {
    struct world *world;
    struct source *source;
    const struct throng_class *cls;
    const struct snapshot *snapshot;
    uint64_t now_us;
    struct buffer commit;
    struct receipt receipt;
    struct throng_error error;

    /* While set, no grace period ends. */
    bool holding;
    struct garbage *held;
} stage;

void stage_start(void);
void stage_start_with(const struct throng_class_spec *spec); /* another class, position first */
void stage_stop(void);

/* Ends every grace period. */
void stage_release(void);

/* These add an operation to the commit. An actor is named by the index of its handle. */
void stage_spawn(uint32_t actor, uint64_t owner);
void stage_write(uint32_t actor, uint8_t property, const void *stored, size_t size);
void stage_move(uint32_t actor, double x, double y, double z);
void stage_set_owner(uint32_t actor, uint64_t owner);
void stage_destroy(uint32_t actor);

bool stage_commit(void);
