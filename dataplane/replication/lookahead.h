/*
 * Keeping a pass out of main memory's way. The connections' state is far larger than the cache, and
 * one miss that is waited for costs as much as sealing a packet. None of this changes what is sent.
 */
#pragma once

#include "dataplane/replication/driver.h"

/* Starts to load what the next few visits will need. */
void lookahead(const struct driver *driver, const struct snapshot *snapshot,
               const struct rotation *rotation);
