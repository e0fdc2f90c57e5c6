/* The builder: it makes each snapshot from the one before and a frame, and publishes it. */
#pragma once

#include "control/world/builder/changelist.h"
#include "control/world/builder/registry.h"
#include "control/world/builder/standings.h"

struct builder {
    const struct world_config *config;
    struct draft draft;
    struct space space;
    struct views views;
    struct standings standings;
    struct registry registry;
    struct changelist **changelists; /* by actor; NULL while it rests */
    uint32_t changelist_capacity;
};

/* `builder` starts zeroed. It publishes an empty snapshot. */
void builder_init(struct builder *builder, const struct world_config *config, struct heap *heap,
                  uint64_t world_id);
void builder_destroy(struct builder *builder);

/* The frame is the next one from our own sequencer, and is trusted. */
void builder_apply(struct builder *builder, const uint8_t *frame, size_t size);
