/* What the appliance says on one feed. */
#pragma once

#include "control/feed/outbox.h"
#include "control/world/news.h"
#include "protocol/base/map.h"

struct replies {
    struct outbox outbox;
    bool is_away;           /* nobody reads them for now */
    struct map shed_inputs; /* by client id: how many its next input must report as lost too */
};

/* The events to attach with. Each becomes a message, and `replies` is their context. */
struct source_events replies_events(struct replies *replies);

void replies_free(struct replies *replies);

/* A CLASS for each, and WELCOME. */
void replies_welcome(struct replies *replies, const struct world *world);

/* For a source with a name: the event `asset_added`, and the same for all that the world has. */
void replies_asset(void *context, const char *path, size_t size);
void replies_assets(struct replies *replies, const struct world *world);

void replies_receipt(struct replies *replies, const struct receipt *receipt);

/* A message that is one u64. */
void replies_number(struct replies *replies, enum feed_type type, uint64_t number);
