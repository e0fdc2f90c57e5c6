/* The exposition, a few kilobytes a turn. A cursor is a family's number and then one of its rows.
 */
#include <stdlib.h>

#include "control/admin/figures/all_counters.h"
#include "control/admin/figures/families.h"
#include "control/admin/figures/figure.h"
#include "control/admin/figures/health.h"

enum {
    ROW_BITS = 16,
    /* A turn ends at whichever comes first. A row of a class reads every shard. */
    TURN_BYTES = 6000,
    TURN_READS = 4096,
};
static_assert(MAX_CLASSES < 1 << ROW_BITS && MAX_SHARDS * COUNTER_COUNT < 1 << ROW_BITS,
              "a cursor holds any row");

static bool is_by_shard(enum family_rows rows)
{
    return rows == BY_SHARD || rows == BY_SHARD_AND_POOL || rows == BY_SHARD_AND_DROP;
}

static uint32_t count_edges(const struct seat *seat)
{
    uint32_t count = 0;
    while (seat->role == ROLE_ORIGIN && seat_peer_at(seat, 1 + count, &(struct peer_info){0}))
        count++;
    return count;
}

/* Its rows for each shard, or in all. */
static uint32_t count_items(enum family_rows rows, const struct place_in_family *at)
{
    switch (rows) {
    case BY_CHECK:
        return health_check_count;
    case BY_CLASS:
        return at->world.classes;
    case BY_EDGE:
        return count_edges(&at->appliance->seat);
    case BY_SHARD_AND_POOL:
        return POOL_COUNT;
    case BY_SHARD_AND_DROP:
        return COUNTER_COUNT;
    default:
        return 1;
    }
}

/* False for an item that has no series. */
static bool label_item(enum family_rows rows, struct place_in_family *at, struct label *label)
{
    const struct throng_class *cls;
    switch (rows) {
    case BY_VERSION:
        *label = (struct label){"version", THRONG_VERSION};
        return true;
    case BY_CHECK:
        *label = (struct label){"check", health_checks[at->item].name};
        return true;
    case BY_CLASS:
        cls = world_class_at(at->appliance->world, at->item);
        *label = (struct label){"class", cls->spec.path};
        return !class_is_hidden(cls);
    case BY_EDGE:
        *label = (struct label){"edge", at->edge.name};
        return seat_peer_at(&at->appliance->seat, 1 + at->item, &at->edge);
    case BY_SHARD_AND_POOL:
        *label = (struct label){"pool", pool_name(at->item)};
        return true;
    case BY_SHARD_AND_DROP:
        if (!any_counter_is_drop(&all_counters[at->item]))
            return false;
        *label = (struct label){"reason", all_counters[at->item].name + strlen(DROP_PREFIX)};
        return true;
    default:
        return true;
    }
}

static void write_row(FILE *out, uint32_t number, const struct family *family,
                      struct place_in_family *at)
{
    char shard[NUMBER_WORD_BYTES];
    struct series series = {.name = family->name, .type = family->type};
    struct label *label = series.labels;
    if (is_by_shard(family->rows))
        *label++ = (struct label){"shard", word_of_real(at->shard, shard)};
    if (!label_item(family->rows, at, label))
        return;
    if (family->type == METRIC_HISTOGRAM) {
        expose_histogram(out, &series, family_histogram(number, at));
        return;
    }
    double value = family_value(number, at);
    if (!isnan(value))
        expose_value(out, &series, value);
}

/* Returns the cursor of what follows. */
static uint64_t write_step(FILE *out, uint64_t cursor, struct place_in_family *at, uint32_t *reads)
{
    uint32_t number = (uint32_t)(cursor >> ROW_BITS), row = cursor & low_bits(ROW_BITS);
    uint32_t shards = appliance_shard_count(at->appliance);
    struct family family = family_at(number);
    uint32_t items = family.name ? count_items(family.rows, at) : 0;
    uint32_t rows = is_by_shard(family.rows) ? items * shards : items;
    if (family.name && !row)
        expose_family(out, family.name, family.type, family.help);
    if (row < rows) {
        at->shard = row / items;
        at->item = row % items;
        write_row(out, number, &family, at);
    }
    *reads += family.rows == BY_CLASS ? shards : 1;
    return row + 1 < rows ? cursor + 1 : (uint64_t)(number + 1) << ROW_BITS;
}

json_t *answer_metrics(struct appliance *appliance, const struct request *request,
                       struct throng_error *error)
{
    (void)error;
    struct place_in_family at = {.appliance = appliance,
                                 .world = world_status(appliance->world),
                                 .now_us = appliance->now().us};
    uint64_t cursor = request->cursor, end = (uint64_t)family_count() << ROW_BITS;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (uint32_t reads = 0; cursor < end && reads < TURN_READS && ftell(out) < TURN_BYTES;)
        cursor = write_step(out, cursor, &at, &reads);
    json_t *parts = fclose(out) == 0 ? json_pack("[{ss%}]", "text", text, size) : NULL;
    free(text);
    return parts ? page_of(request, parts, cursor < end ? cursor : 0) : NULL;
}
