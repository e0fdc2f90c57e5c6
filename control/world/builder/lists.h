/* Writing the snapshot's lists of actors, which have no order. An empty one is NULL. */
#pragma once

#include "control/world/builder/draft.h"

/* Returns its place. */
uint32_t list_add(struct draft *draft, const struct actor_list **list, uint32_t actor);

/* Returns the actor that was moved into the hole, which may be the one removed. */
uint32_t list_remove(struct draft *draft, const struct actor_list **list, uint32_t place);
