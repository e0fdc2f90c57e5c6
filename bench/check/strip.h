/* Poses sorted from west to east, so that all those near a point lie in one run. */
#pragma once

#include "bench/workload/scene.h"

struct strip_entry {
    struct pose pose;
    uint32_t index; /* in the array that the strip was made of */
};

struct strip {
    struct strip_entry *entries;
    uint32_t count;
};

struct strip_run {
    const struct strip_entry *at, *end;
};

struct strip strip_make(const struct pose *poses, uint32_t count);
void strip_free(struct strip *strip);

/* The entries that are at most `range_cm` east or west of `centre`. */
struct strip_run strip_near(const struct strip *strip, const struct pose *centre, double range_cm);
