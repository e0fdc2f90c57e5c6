/* The links that an operator may make between actors. */
#pragma once

#include "control/world/queries.h"

/* The target must exist, and must not lead back to `actor` by owner_actor and parent links. */
bool link_check(const struct world *world, uint64_t actor, enum throng_trait trait, uint64_t target,
                struct throng_error *error);
