/* Whether the appliance is there: greetings, cuts, returns, and what the game is told of them. */
#pragma once

#include <throng/server.h>

#include "protocol/feed.h"

struct presence {
    enum throng_server_state told; /* to the game */
    bool awaits_portrait;          /* WELCOME has come, and the FRAME has not */
    bool is_turned_away;           /* by an ERROR that may pass: input is dropped until the cut */
    bool owes_whole;               /* the next commit on the feed must say that it is all */
    bool is_restoring;             /* the first unanswered commit restates the world */
    bool is_same_world;            /* as the stream's WELCOME named */
    uint64_t appliance_world_id;   /* the server's own differs while its claims are open */
    uint64_t highest_guid; /* that the world may have issued, as far as this server can tell */
};

static inline void presence_note_guid(struct presence *presence, uint64_t guid)
{
    presence->highest_guid = max_u64(presence->highest_guid, min_u64(guid, low_bits(CLAIM_BITS)));
}

/* Acts on a message that comes before `server->welcomed`. It runs no callback. */
bool presence_take_greeting(struct throng_server *server, enum feed_type type, struct reader *in);

/* Fails unless trying again may cure it. */
bool presence_take_error(struct throng_server *server, struct reader *in);

bool presence_take_world(struct throng_server *server, struct reader *in);

/* For the answer to the commit that restated the world, once its NetGUIDs are taken. */
void presence_finish_restoring(struct throng_server *server);

/* Queues a HEARD, if one is due. */
bool presence_acknowledge(struct throng_server *server);

/* Runs the game's callback, if the state has changed. `server->dispatching` must be set. */
void presence_tell(struct throng_server *server);
