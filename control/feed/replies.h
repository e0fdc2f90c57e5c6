/* What the appliance says on one feed, queued within a cap. Nothing follows a failure's ERROR. */
#pragma once

#include "control/world/world.h"
#include "protocol/base/map.h"
#include "protocol/base/queue.h"

struct replies {
    struct byte_queue queue;
    size_t most_bytes;
    struct throng_error failure;      /* THRONG_OK: none */
    void (*on_output)(void *context); /* see session_create() */
    void *context;
    uint8_t welcome[2 + 8 + 4 + 8]; /* made ahead, since an event may not call the world */
    bool welcomed;
    struct map shed_inputs; /* by client id: how many its next input must report as lost too */
};

/* The events to attach with. Each becomes a message. */
struct source_events replies_prepare(struct replies *replies, const struct world *world);

void replies_free(struct replies *replies);

/* Sends WELCOME, unless that is done. */
void replies_welcome(struct replies *replies);
void replies_receipt(struct replies *replies, const struct receipt *receipt);

/* The first failure stays. */
void replies_fail(struct replies *replies, const struct throng_error *error);
void replies_fail_for_memory(struct replies *replies);
