/* Poses sorted into columns from west to east, so that all those near a point lie in one run. */
#pragma once

#include "bench/workload/scene.h"

enum {
    STRIP_COLUMNS = 1024
};

struct strip_entry {
    struct pose pose;
    uint32_t index; /* in the array that the strip was made of */
};

struct strip {
    struct strip_entry *entries;
    uint32_t count;
    int32_t west_cm;
    unsigned column_bits; /* of a column's width in cm */
    uint32_t starts[STRIP_COLUMNS + 1];
};

struct strip_run {
    const struct strip_entry *at, *end;
};

struct strip strip_make(const struct pose *poses, uint32_t count);
void strip_free(struct strip *strip);

/* Sorts as many other poses into it. */
void strip_refill(struct strip *strip, const struct pose *poses);

/* All entries that are at most `range_cm` east or west of `centre`, and a few beyond. */
struct strip_run strip_near(const struct strip *strip, const struct pose *centre, double range_cm);
