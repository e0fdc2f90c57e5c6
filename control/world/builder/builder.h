/* The builder: it makes each snapshot from the one before and a frame, and publishes it. */
#pragma once

#include "control/world/builder/changelist.h"
#include "control/world/builder/space.h"
#include "control/world/builder/views.h"

struct builder {
    const struct world_config *config;
    struct draft draft;
    struct space space;
    struct views views;
    struct actor_class classes[MAX_CLASSES];
    uint32_t class_count;
    struct changelist **changelists; /* by actor; NULL while it rests */
    uint32_t changelist_capacity;
    struct indices rested;
};

/* `builder` starts zeroed. It publishes an empty snapshot. */
void builder_init(struct builder *builder, const struct world_config *config, struct heap *heap,
                  uint64_t world_id);
void builder_destroy(struct builder *builder);

/* The frame is the next one from our own sequencer, and is trusted. */
void builder_apply(struct builder *builder, const uint8_t *frame, size_t size);
