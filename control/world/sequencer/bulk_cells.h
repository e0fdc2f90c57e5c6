/* An actor's bulk items as last written, and which of their cells the next frame must have. */
#pragma once

#include "control/world/sequencer/tracked.h"

struct sequencer;

/* Takes the item. */
void cells_set(struct tracked *actor, const struct throng_class *layout, uint8_t property,
               struct stored_item *item);

/* A NULL key removes them all. */
void cells_remove(struct tracked *actor, const struct throng_class *layout, uint8_t property,
                  const uint8_t *key);

/* Takes an actor's items away, for it to be given them all anew. */
struct annex *cells_set_aside(struct tracked *actor, const struct throng_class *layout);

/* Takes `former`. The actor keeps its new items, but only the differences count as edits. */
void cells_reconcile(struct tracked *actor, const struct throng_class *layout,
                     struct annex *former);

/* Each writes an ENTRY_BULK, unless it would be empty: of the items as initial, or of the edits. */
void cells_put_initial(const struct sequencer *sequencer, uint32_t index, struct buffer *entries);
void cells_put_edits(const struct sequencer *sequencer, uint32_t index, struct buffer *entries);
