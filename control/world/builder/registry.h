/* The builder's classes and assets, which shards read and which last as long as the world. */
#pragma once

#include "control/world/builder/space.h"

/* All zero is empty. */
struct registry {
    struct actor_class classes[MAX_CLASSES];
    uint32_t class_count, asset_count;
};

void registry_destroy(struct registry *registry);

/* Each takes the rest of its entry from `in`. */
void registry_add_class(struct registry *registry, const struct model *model, struct space *space,
                        struct reader *in);
void registry_add_asset(struct registry *registry, struct draft *draft, struct reader *in);
