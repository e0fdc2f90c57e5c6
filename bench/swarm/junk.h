/*
 * Junk for the run's own appliance, in equal parts: random bytes, requests with forged tokens, and
 * replays of what the swarm's clients have sent. Half of each comes from a client's own address,
 * and half from a stranger's, which only the memif wire has.
 */
#pragma once

#include "bench/swarm/wire.h"

struct junk;

/* It borrows from clients 0 to `clients` - 1, and sends `per_s` packets a second. */
struct junk *junk_create(uint32_t clients, uint32_t per_s, uint64_t seed);
void junk_destroy(struct junk *junk);

/* A client's datagram has gone to the wire. */
void junk_overhear(struct junk *junk, uint32_t client, const uint8_t *data, size_t size);

/*
 * Sends some of what is due, and returns how many. Its clock starts at the first call, by when all
 * of its clients must be connected. What the wire has had no room for in 100 ms is never sent.
 */
uint32_t junk_send(struct junk *junk, struct wire *wire, uint64_t now_us);

enum {
    JUNK_BURST = 512 /* the most that one call sends */
};
