/*
 * The floor: the least that a client-tick of arena can cost on this CPU. Each client's relevant
 * players are given, and each player's record is ready. What is left is to copy those records,
 * seal the packet, and open one ack.
 */
#pragma once

#include <stdint.h>

struct floor;

struct floor *floor_create(uint32_t clients, uint64_t seed);
void floor_destroy(struct floor *floor);

/* Plays `ticks` more ticks, and returns this thread's mean CPU time for a client-tick. */
double floor_measure_ns(struct floor *floor, uint32_t ticks);
