/* Writing an actor's extras. Each takes the rest of its entry from `in`. */
#pragma once

#include "control/world/builder/draft.h"

void extras_edit_bulk(struct draft *draft, struct edit edit, struct reader *in);

/* The actor is still as it was spawned, which is how its level has it. */
void extras_place(struct draft *draft, struct edit edit, struct reader *in);

void extras_adopt(struct draft *draft, struct edit edit, uint32_t outer);
void extras_urge(struct draft *draft, struct edit edit);

/* For an actor that is being destroyed: all that its extras own. */
void extras_retire(struct draft *draft, const struct actor *actor);
