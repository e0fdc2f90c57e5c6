/* `throng-bench demo`: a live run for a person to watch. */
#pragma once

#include "bench/options.h"

bool demo_run(struct options *options, struct throng_error *error);
