/* Every payload sent toward a player, decrypted and without its CLOCK, whether it arrived or not.
 */
#pragma once

#include "tests/sim/rig/rig.h"

/* It takes the rig's `sent` tap, and must start before anybody dials. */
void wiretap_start(struct rig *rig);
void wiretap_stop(void);

/* How often this text has travelled whole, within one packet and one fragment. */
unsigned wiretap_count(const struct player *player, const char *text);

size_t wiretap_bytes(const struct player *player);

/* The two above count from here. */
void wiretap_forget(const struct player *player);
