/*
 * What values name: actors, which must be living, and assets, which the appliance must be told of.
 *
 * A call checks each of its values, which notes their new assets. Once nothing else can refuse it,
 * it announces those. Else they are forgotten when the next call begins.
 */
#pragma once

#include "sdk/server/server.h"

void names_begin(struct throng_server *server);

/* `stored` is what value_store() made of `value`. */
bool names_check(struct throng_server *server, const struct property *property,
                 const struct throng_value *value, const uint8_t *stored);

/* It fails only for lack of memory. */
bool names_announce(struct throng_server *server);

/* The same for a new stream, and every asset. */
bool names_announce_again(struct throng_server *server);
