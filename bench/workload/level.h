/* The level of a scene whose props are map-placed. Each end makes its own from the record. */
#pragma once

#include "bench/check/record.h"

#define LEVEL_NAME "Island"
#define LEVEL_CLASS "/Bench/Scenery" /* of every placement */

/* Placement n is prop n, as in the record's first step. For free(). */
struct throng_level_spec *level_make(const struct record *record);
