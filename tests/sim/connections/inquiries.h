/* Asking the rig's first shard, as an operator's command does. */
#pragma once

#include "dataplane/inquiry.h"
#include "tests/sim/connections/paths.h"

/* Runs the rig until it has the reply. */
static inline const struct reply *inquire(struct inquiry inquiry)
{
    uint64_t ticket = 0;
    for (int ms = 0;; ms++) {
        const struct reply *reply = shard_inquire(rig->shards[0], &inquiry, &ticket, rig->now.us);
        if (reply)
            return reply;
        cr_assert_lt(ms, 100, "the shard does not answer");
        rig_run_ms(rig, 1);
    }
}

static inline const struct reply *inquire_about(const struct player *player, struct inquiry inquiry)
{
    inquiry.connection_id = world_connection(rig->world, player->id);
    return inquire(inquiry);
}

static inline struct client_card card_of(const struct player *player)
{
    const struct reply *reply = inquire_about(player, (struct inquiry){.kind = INQUIRY_CLIENT});
    cr_assert_eq(reply->outcome, REPLY_WHOLE);
    return reply->clients[0];
}
