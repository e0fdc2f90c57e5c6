/*
 * The joins that wait at an edge, in the order that they came: for an origin to ask, for its
 * answer, and then for the frame that the answer names. Each is granted or denied within 2 s.
 */
#pragma once

#include "control/cluster/clients/letters.h"
#include "control/world/clients/admission.h"

/* All zero is none, but for the first two fields. */
struct asks {
    struct cluster *cluster;
    struct admission *admission;
    struct byte_queue queue;
    size_t sent, answered; /* so many of the first */
    size_t abandoned;      /* answers that will come for asks which are gone */
};

void asks_add(struct asks *asks, const struct mail *ask);

/* With an origin that is open and is heard. */
void asks_send(struct asks *asks, struct term *term);

/* Takes the rest of a GRANT or a DENY. False if it is malformed. */
bool asks_read_answer(struct asks *asks, struct term *term, enum client_letter type,
                      uint64_t connection_id, struct reader *in);

/* Settles those that it can or must, up to one that joins. Returns that, or NULL. */
const struct member *asks_settle(struct asks *asks, struct term *term);

/* The term has ended, so they must all be sent again. */
void asks_rewind(struct asks *asks);

void asks_free(struct asks *asks);
