#include "bench/check/strip.h"

#include <stdlib.h>

#include "bench/host.h"

static int west_first(const void *a, const void *b)
{
    const struct strip_entry *left = a, *right = b;
    return (left->pose.x_cm > right->pose.x_cm) - (left->pose.x_cm < right->pose.x_cm);
}

struct strip strip_make(const struct pose *poses, uint32_t count)
{
    struct strip strip = {host_allocate(count, sizeof *strip.entries), count};
    for (uint32_t i = 0; i < count; i++)
        strip.entries[i] = (struct strip_entry){poses[i], i};
    qsort(strip.entries, count, sizeof *strip.entries, west_first);
    return strip;
}

void strip_free(struct strip *strip)
{
    free(strip->entries);
}

static const struct strip_entry *first_from(const struct strip *strip, double x_cm)
{
    uint32_t low = 0, high = strip->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strip->entries[middle].pose.x_cm < x_cm)
            low = middle + 1;
        else
            high = middle;
    }
    return &strip->entries[low];
}

struct strip_run strip_near(const struct strip *strip, const struct pose *centre, double range_cm)
{
    return (struct strip_run){first_from(strip, centre->x_cm - range_cm),
                              first_from(strip, centre->x_cm + range_cm + 1)};
}
