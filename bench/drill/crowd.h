/* The clients' process, and its lobby: which client connects where, and with what token. */
#pragma once

#include "bench/drill/patron.h"

struct crowd {
    const struct part *part;
    struct wire *wire; /* with a socket for each patron, and then the twin's */
    struct random random;
    struct patron *patrons;
    uint32_t count;
    struct dice dice;
    uint64_t started_us, offered, turns;

    /* The twin tries the victim's token at the appliances that the victim is not on. */
    struct throng_client *twin;
    uint64_t twin_dialled_us;
    uint32_t slow_twins;
    uint8_t victims_token[THRONG_TOKEN_BYTES];
};

/* Where it belongs now. The victim's home is the first edge, which no drill kills if it has two. */
uint32_t lobby_place(const struct crowd *crowd, const struct patron *patron);

/* Has it join, or join again, as a game would: with a new token, and with nothing. */
void lobby_attend(struct crowd *crowd, struct patron *patron, uint64_t now_us);

void lobby_attend_twin(struct crowd *crowd);
