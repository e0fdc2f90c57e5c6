#include "dataplane/replication/figures/tally.h"

#include "dataplane/replication/tick.h"
#include "protocol/schema/record.h"

enum {
    PLACE_BITS = 12,
    PLACES = 1 << PLACE_BITS,
    MOST_PROBES = 32,
};

#define GOLDEN 0x9e3779b1U

struct tally tally_in(struct arena *arena)
{
    struct tally tally = {.stride = 1};
    tally.classes = arena_take(arena, MAX_CLASSES, sizeof *tally.classes);
    tally.properties = arena_take(arena, PLACES, sizeof *tally.properties);
    tally.keys = arena_take(arena, PLACES, sizeof *tally.keys);
    return tally;
}

/* The first is picked without a period, which the scans' own would beat against. */
void tally_begin_pass(struct tally *tally, uint32_t connections, uint64_t pass)
{
    tally->stride = (uint32_t)max_u64(round_up(connections, TALLIED_IN_PASS) / TALLIED_IN_PASS, 1);
    tally->skips = (uint32_t)((uint64_t)((uint32_t)pass * GOLDEN) * tally->stride >> 32);
}

/* Accounts ------------------------------------------------------------------------------------ */

static uint32_t key_of(uint32_t cls, uint32_t property)
{
    return cls * MAX_PROPERTIES + property + 1;
}

/* The key's place, or a free one, or PLACES. */
static uint32_t place_of(const struct tally *tally, uint32_t key)
{
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t place = ((key * GOLDEN >> (32 - PLACE_BITS)) + probe) % PLACES;
        uint32_t found = atomic_load_explicit(&tally->keys[place], memory_order_relaxed);
        if (found == key || !found)
            return place;
    }
    return PLACES;
}

static void charge(const struct tick *tick, struct account *account, uint64_t bits)
{
    meter_add(&account->updates, tick->tally_weight);
    meter_add(&account->bits, tick->tally_weight * bits);
}

static void charge_property(const struct tick *tick, const struct actor_class *cls,
                            uint32_t property, uint64_t bits)
{
    const struct tally *tally = &tick->replicator->tally;
    uint32_t key = key_of(cls->index, property), place = place_of(tally, key);
    if (place == PLACES)
        return;
    atomic_store_explicit(&tally->keys[place], key, memory_order_relaxed);
    charge(tick, &tally->properties[place], bits);
}

static struct spending spending_of(const struct account *account)
{
    return (struct spending){meter_read(&account->updates), meter_read(&account->bits) / 8};
}

struct spending tally_of_class(const struct tally *tally, uint32_t cls)
{
    return spending_of(&tally->classes[cls]);
}

struct spending tally_of_property(const struct tally *tally, uint32_t cls, uint32_t property)
{
    uint32_t key = key_of(cls, property), place = place_of(tally, key);
    bool has_one =
        place < PLACES && atomic_load_explicit(&tally->keys[place], memory_order_relaxed) == key;
    return has_one ? spending_of(&tally->properties[place]) : (struct spending){0};
}

/* Records ------------------------------------------------------------------------------------- */

static void weigh(const struct tick *tick, const struct actor_class *cls, uint64_t number,
                  bool is_delta, struct reader *record)
{
    const struct section *section = &cls->layout->sections[number];
    uint16_t bits[MAX_PROPERTIES];
    (is_delta ? record_weigh_delta : record_weigh_full)(section, record, bits);
    for (size_t i = 0; i < section->count; i++)
        if (bits[i])
            charge_property(tick, cls, (uint32_t)(section->properties[i] - cls->layout->properties),
                            bits[i]);
}

void tally_run(const struct tick *tick, const struct run *run)
{
    struct reader deltas = reader_of(run->deltas, run->size);
    FOR_EACH_BIT (lane, run->lanes)
        prefetch(snapshot_actor(tick->snapshot, run->block->actors[lane]));
    FOR_EACH_BIT (lane, run->lanes) {
        const struct actor *actor = snapshot_actor(tick->snapshot, run->block->actors[lane]);
        size_t before = reader_left(&deltas);
        FOR_EACH_BIT (section, actor->common & SHARE_SECTIONS)
            weigh(tick, actor->cls, section, true, &deltas);
        charge(tick, &tick->replicator->tally.classes[actor->cls->index],
               8 * (before - reader_left(&deltas)));
    }
    assert(!deltas.failed && !reader_left(&deltas));
}

void tally_item(const struct tick *tick, const struct item *item, const struct actor *actor)
{
    charge(tick, &tick->replicator->tally.classes[actor->cls->index], 8UL * item->size);
    /* It has only the differences from a level, which are not worth making again. */
    if (item->type == MESSAGE_OPEN && actor->extras && actor->extras->placement)
        return;
    bool is_delta = item->type == MESSAGE_DELTA;
    FOR_EACH_BIT (section, item->share & SHARE_SECTIONS) {
        const struct encoded *part = actor_part(actor, item->share, section);
        struct reader record = is_delta
                                   ? reader_of(actor_delta_record(actor, part), part->delta_size)
                                   : reader_of(actor_full_record(actor, part), part->full_size);
        weigh(tick, actor->cls, section, is_delta, &record);
    }
}

void tally_bulk(const struct tick *tick, const struct actor *actor, uint32_t property, size_t size)
{
    charge(tick, &tick->replicator->tally.classes[actor->cls->index], 8 * size);
    charge_property(tick, actor->cls, property, 8 * size);
}
