/* The simulation's end of the lanes. */
#pragma once

#include "bench/workload/simulation.h"

/* Callbacks of libthrong-server, whose `user` is the simulation. */
void talk_on_called(void *user, uint64_t client_id, throng_actor actor, int rpc,
                    const struct throng_value *args, size_t count);
void talk_on_input(void *user, uint64_t client_id, uint64_t number, uint64_t lost, const void *data,
                   size_t size);

/* Calls the clients whose turn it is in this step. */
void talk_step(struct simulation *simulation);
