/*
 * A *round*: the frames that a crowd's budget needs to carry every player once, while the nearest
 * go in each. It takes records at their longest, so a fair rotation is never slower.
 */
#pragma once

#include "bench/workload/scene.h"

/*
 * 0 if the scene is no crowd. With `late_acks`, the nearest take full records too, as they do once
 * a client's acks are older than the short ones reach.
 */
uint32_t round_frames(const struct scene *scene, uint32_t tick_hz, bool late_acks);

/* How long a crowd's first sync, or coming to rest, may take beyond what any scene's does. */
uint64_t round_patience_us(const struct scene *scene, uint32_t tick_hz);
