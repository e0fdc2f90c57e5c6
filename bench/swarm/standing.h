/* How a client of either kind is doing. */
#pragma once

#include <throng/client.h>

enum {
    CLIENT_TIMEOUT_S = 30 /* in its token */
};

struct standing {
    enum throng_client_state state;
    enum throng_disconnect_reason reason;
    uint64_t frame; /* the newest that state has come from */
};
