#include "bench/check/record.h"

#include "bench/host.h"

/* The next part of the record's memory, or NULL if it is empty or `base` is. */
static void *carve(struct record *record, uint8_t *base, size_t count, size_t item_bytes)
{
    size_t offset = round_up(record->bytes, CACHE_LINE_BYTES);
    record->bytes = offset + count * item_bytes;
    return base && count ? base + offset : NULL;
}

static void lay_out(struct record *record, uint8_t *base)
{
    const struct scene *scene = &record->scene;
    size_t depth = record->depth;
    record->bytes = sizeof *record;
    record->steps = carve(record, base, depth, sizeof *record->steps);
    record->guids = carve(record, base, scene_actors(scene), sizeof *record->guids);
    record->poses = carve(record, base, depth * record->movers, sizeof *record->poses);
    record->props = carve(record, base, scene->props, sizeof *record->props);
    record->kits =
        carve(record, base, scene->equipped ? depth * scene->players : 0, sizeof *record->kits);
    record->changes = carve(record, base, scene->prop_changes_per_s > 0 ? scene->props : 0,
                            sizeof *record->changes);
    record->lanes =
        carve(record, base, scene_has_talk(scene) ? scene->players : 0, sizeof *record->lanes);
    record->inputs = carve(record, base, scene->input_bytes != 0,
                           sizeof(struct inputs) + scene->players * sizeof *record->inputs->stamps);
    record->shots.ring = carve(record, base, record->shots.capacity, sizeof(struct shot));
}

struct record *record_create(const struct scene *scene, uint32_t tick_hz)
{
    /* At least a fifth more than is read, so that the writer stays clear of a slow reader. */
    struct record plan = {*scene, tick_hz, scene_movers(scene),
                          .depth = bit_at(bit_length(RECORD_SECONDS * tick_hz * 6 / 5))};
    plan.shots = (struct shots){scene->shots_per_s, tick_hz,
                                .capacity = scene->shots_per_s * (plan.depth / tick_hz + 2)};
    lay_out(&plan, NULL);
    struct record *record = host_share(plan.bytes);
    *record = plan;
    lay_out(record, (uint8_t *)record);
    for (uint32_t player = 0; record->lanes && player < scene->players; player++)
        lane_init(record->lanes[player], player, scene->input_bytes);
    return record;
}

void record_destroy(struct record *record)
{
    if (record)
        host_unshare(record, record->bytes);
}

static void change_prop(struct record *record, uint64_t step, uint32_t prop, struct pose pose)
{
    struct change *change = &record->changes[prop];
    uint64_t stamp = change->stamp, side = !(stamp & 1);
    assert(stamp >> 1 < record_oldest(record));
    if (!stamp)
        change->poses[0] = record->props[prop];
    change->poses[side] = pose;
    change->stamp = step << 1 | side;
}

void record_write(struct record *record, uint32_t actor, struct pose pose)
{
    uint64_t step = record_committed(record) + 1;
    if (actor < record->movers)
        record->poses[record_place(record, step) * record->movers + actor] = pose;
    else if (step == 1)
        record->props[actor - record->movers] = pose;
    else
        change_prop(record, step, actor - record->movers, pose);
}

void record_write_kit(struct record *record, uint32_t player, const struct kit *kit)
{
    uint64_t step = record_committed(record) + 1;
    record->kits[record_place(record, step) * record->scene.players + player] = *kit;
}

void record_commit(struct record *record, uint64_t now_us)
{
    uint64_t step = record_committed(record) + 1;
    record->steps[record_place(record, step)] = (struct step){.committed_us = now_us};
    atomic_store_explicit(&record->committed, step, memory_order_release);
}

void record_apply(struct record *record, uint64_t step, uint64_t frame, uint64_t now_us)
{
    for (uint64_t at = max_u64(record_applied(record) + 1, record_oldest(record)); at <= step;
         at++) {
        record->steps[record_place(record, at)].applied_us = now_us;
        record->steps[record_place(record, at)].frame = frame;
    }
    atomic_store_explicit(&record->applied, step, memory_order_release);
}

uint64_t record_oldest(const struct record *record)
{
    uint64_t committed = record_committed(record),
             readable = (uint64_t)RECORD_SECONDS * record->tick_hz;
    return committed > readable ? committed - readable : 1;
}

bool record_knows(const struct record *record, uint64_t frame)
{
    /* With no commit on its way, a later frame is one that the appliance made on its own. */
    uint64_t applied = record_applied(record);
    return applied &&
           (frame <= record_step(record, applied)->frame || applied == record_committed(record));
}

uint64_t record_step_of(const struct record *record, uint64_t frame)
{
    uint64_t high = record_applied(record), low = record_oldest(record);
    if (high < low || record_step(record, low)->frame > frame)
        return 0;
    /* Most frames that are asked for are the newest, so that is the first guess. */
    for (uint64_t guess = high; low < high; guess = high - (high - low) / 2)
        if (record_step(record, guess)->frame <= frame)
            low = guess;
        else
            high = guess - 1;
    return low;
}

uint64_t record_step_before(const struct record *record, uint64_t step, uint64_t lead_us)
{
    uint64_t committed_us = record_step(record, step)->committed_us;
    uint64_t oldest = record_oldest(record);
    for (; step >= oldest; step--)
        if (record_step(record, step)->applied_us + lead_us <= committed_us)
            return step;
    return oldest == 1;
}
