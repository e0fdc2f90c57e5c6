/* How a client of either kind is doing. */
#pragma once

#include <throng/client.h>

#include "protocol/base/common.h"

enum {
    CLIENT_TIMEOUT_S = 30, /* in its token */
    /* An edge denies one that its origin has not answered in 2 s, and does not say why. */
    SLOW_JOIN_US = US_PER_S,
};

struct standing {
    enum throng_client_state state;
    enum throng_disconnect_reason reason;
    uint64_t frame; /* the newest that state has come from */
};
