/* A workload: a seeded world, and what happens in it. Each has a file, and a row in the table. */
#pragma once

#include "bench/workload/scene.h"

struct simulation;

struct workload {
    const char *name, *summary;
    uint32_t clients, tick_hz; /* the defaults */
    uint32_t most_clients;
    struct scene (*scene)(uint32_t clients);
    /* These two go through writer.h. The simulation itself makes the scene's calls. */
    void (*populate)(struct simulation *simulation);
    void (*step)(struct simulation *simulation);
};

/* NULL after the last. */
const struct workload *workload_at(size_t index);

struct scene arena_scene(uint32_t clients);
void arena_populate(struct simulation *simulation);
void arena_step(struct simulation *simulation);

struct scene idle_scene(uint32_t clients);
void idle_populate(struct simulation *simulation);

struct scene crowd_scene(uint32_t clients);
void crowd_populate(struct simulation *simulation);

struct scene storm_scene(uint32_t clients);
void storm_populate(struct simulation *simulation);
void storm_step(struct simulation *simulation);

struct scene island_scene(uint32_t clients);
void island_populate(struct simulation *simulation);
void island_step(struct simulation *simulation);
