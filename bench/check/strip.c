#include "bench/check/strip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/host.h"

static uint32_t column_of(const struct strip *strip, int64_t x_cm)
{
    if (x_cm < strip->west_cm)
        return 0;
    return min_u64((uint64_t)(x_cm - strip->west_cm) >> strip->column_bits, STRIP_COLUMNS - 1);
}

static void fit_columns(struct strip *strip, const struct pose *poses)
{
    int32_t west_cm = strip->count ? poses->x_cm : 0, east_cm = west_cm;
    for (uint32_t i = 0; i < strip->count; i++) {
        west_cm = poses[i].x_cm < west_cm ? poses[i].x_cm : west_cm;
        east_cm = poses[i].x_cm > east_cm ? poses[i].x_cm : east_cm;
    }
    strip->west_cm = west_cm;
    strip->column_bits = bit_length((uint64_t)((int64_t)east_cm - west_cm) / STRIP_COLUMNS);
}

void strip_refill(struct strip *strip, const struct pose *poses)
{
    fit_columns(strip, poses);
    uint32_t *starts = memset(strip->starts, 0, sizeof strip->starts);
    for (uint32_t i = 0; i < strip->count; i++)
        starts[column_of(strip, poses[i].x_cm)]++;
    for (uint32_t column = 1; column <= STRIP_COLUMNS; column++)
        starts[column] += starts[column - 1];
    /* Each is now its column's end, and comes down to its start as the column fills. */
    for (uint32_t i = strip->count; i--;)
        strip->entries[--starts[column_of(strip, poses[i].x_cm)]] =
            (struct strip_entry){poses[i], i};
}

struct strip strip_make(const struct pose *poses, uint32_t count)
{
    struct strip strip = {.entries = host_allocate(count, sizeof *strip.entries), .count = count};
    strip_refill(&strip, poses);
    return strip;
}

void strip_free(struct strip *strip)
{
    free(strip->entries);
}

struct strip_run strip_near(const struct strip *strip, const struct pose *centre, double range_cm)
{
    int64_t reach_cm = (int64_t)ceil(range_cm);
    return (struct strip_run){
        strip->entries + strip->starts[column_of(strip, centre->x_cm - reach_cm)],
        strip->entries + strip->starts[column_of(strip, centre->x_cm + reach_cm) + 1]};
}
