/* Measures how often clients are served a newer step of the simulation, and how soon. */
#pragma once

#include "bench/check/record.h"
#include "protocol/base/queue.h"

/* Running totals. */
struct service {
    uint64_t client_ticks;      /* that carried a newer step */
    struct latencies latencies; /* one for each client and step */
};

/* What the least served client has had, over the mean. */
struct evenness {
    double client_ticks, bytes;
};

struct helping {
    uint64_t step;                /* the newest that the client has */
    uint64_t client_ticks, bytes; /* since meter_start_shares() */
};

struct meter {
    const struct record *record;
    struct helping *helpings; /* by client */
    struct byte_queue waiting;
    struct service service;
};

void meter_init(struct meter *meter, const struct record *record);
void meter_free(struct meter *meter);

/* A client has got a newer frame. It counts once the record knows the frame. */
void meter_note(struct meter *meter, uint32_t client, uint64_t frame, uint64_t at_us);
void meter_catch_up(struct meter *meter);

void meter_start_shares(struct meter *meter);
struct evenness meter_evenness(const struct meter *meter);
