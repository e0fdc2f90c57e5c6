#include "bench/check/record.h"

#include "bench/host.h"

struct record *record_create(const struct scene *scene, uint32_t tick_hz)
{
    /* A fifth more than is read, so that the writer stays clear of a slow reader. */
    uint32_t depth = RECORD_SECONDS * tick_hz * 6 / 5;
    size_t player_poses = (size_t)depth * scene->players;
    size_t bytes = sizeof(struct record) + depth * sizeof(struct step) +
                   scene_actors(scene) * sizeof(uint64_t) +
                   (player_poses + scene->props) * sizeof(struct pose);
    struct record *record = host_share(bytes);
    record->scene = *scene;
    record->depth = depth;
    record->bytes = bytes;
    record->steps = (struct step *)(record + 1);
    record->guids = (uint64_t *)(record->steps + depth);
    record->players = (struct pose *)(record->guids + scene_actors(scene));
    record->props = record->players + player_poses;
    return record;
}

void record_destroy(struct record *record)
{
    if (record)
        host_unshare(record, record->bytes);
}

void record_write(struct record *record, uint32_t actor, struct pose pose)
{
    *record_pose(record, record_committed(record) + 1, actor) = pose;
}

void record_commit(struct record *record, uint64_t now_us)
{
    uint64_t step = record_committed(record) + 1;
    record->steps[step % record->depth] = (struct step){.committed_us = now_us};
    atomic_store_explicit(&record->committed, step, memory_order_release);
}

void record_apply(struct record *record, uint64_t step, uint64_t frame, uint64_t now_us)
{
    for (uint64_t at = max_u64(record_applied(record) + 1, record_oldest(record)); at <= step;
         at++) {
        record->steps[at % record->depth].applied_us = now_us;
        record->steps[at % record->depth].frame = frame;
    }
    atomic_store_explicit(&record->applied, step, memory_order_release);
}

uint64_t record_oldest(const struct record *record)
{
    uint64_t committed = record_committed(record), readable = record->depth * 5 / 6;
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
    for (uint64_t step = record_applied(record), oldest = record_oldest(record); step >= oldest;
         step--)
        if (record_step(record, step)->frame <= frame)
            return step;
    return 0;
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
