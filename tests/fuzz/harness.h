/*
 * What the targets share. An input is a *script*: steps, each a u8 verb and its bytes, with a mark
 * between them. There are no sizes to keep right, so a mutation that inserts or deletes bytes
 * changes one step only. Every input starts from the same state, so a finding replays alone.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "protocol/link/link.h"
#include "tests/sim/rig/rig.h"

/* Each target defines these two. The second calls seed_step() and seed_save(). */
void target_run(struct reader script);
void target_write_seeds(void);

struct step {
    unsigned verb; /* below the count given to script_next() */
    struct reader bytes;
};

/* False at the end. */
bool script_next(struct reader *script, unsigned verb_count, struct step *step);

void seed_step(unsigned verb, const void *bytes, size_t size);
void seed_byte_step(unsigned verb, uint8_t byte);
struct reader seed_so_far(void);

/* Writes the steps so far to a file of this name, and starts afresh. */
void seed_save(const char *name);

/* A copy for the caller to free(), with no slack in which a stray read could hide from ASan. */
uint8_t *exact_copy(struct reader bytes);

/* A rig that is small enough to make for each input, and for an input to fill. */
struct rig_options small_rig(uint32_t shards);

/* Lets time pass without a poll for each millisecond. From 128 up, `length` counts in 250 ms. */
uint64_t wait_us(uint8_t length);
void pass_time(struct rig *rig, uint8_t length);
void skip_time(struct rig *rig, uint8_t length); /* and polls nothing */

/* Changes if the frame does, or what the world holds of any of its first actors. */
uint64_t world_digest(const struct world *world);

/* Seals as much of `payload` as fits. */
struct packet seal_payload(struct link *link, const void *key, struct reader payload);

/* Adds a link packet's payload to the seed. */
void seed_payload(unsigned verb, const struct cipher *cipher, const void *key, const uint8_t *data,
                  size_t size);
