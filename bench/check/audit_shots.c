/* Audits of projectiles. They have the slack of other actors, but live for only a second. */
#include "bench/check/audit.h"

/* Whether it was surely in range, or surely out of it, in each of these steps. */
static bool stayed(const struct checker *checker, const struct audit *audit,
                   const struct shot *shot, uint64_t from, uint64_t to, bool in_range)
{
    const struct record *record = checker->record;
    double range_cm = record->scene.mover_cull_m * CM_PER_M +
                      (in_range ? -checker->rounding_cm : checker->rounding_cm);
    for (uint64_t step = from; step <= to; step++) {
        struct pose pose = shot_pose(shot, step);
        if (pose_is_within(&pose, record_pose(record, step, audit->witness->player), range_cm) !=
            in_range)
            return false;
    }
    return true;
}

static uint32_t *held_in(const struct checker *checker, uint64_t number)
{
    return &checker->shots_held_in[number % checker->record->shots.capacity];
}

/* Whether it is yet to be fired, is long destroyed, is held twice, or has not been in range. */
static bool is_extra(const struct checker *checker, const struct audit *audit, uint64_t number)
{
    const struct shots *shots = &checker->record->shots;
    if (number < shots_landed(shots, audit->closed) ||
        number >= shots_fired(shots, audit->newest) ||
        *held_in(checker, number) == checker->audit_number)
        return true;
    const struct shot *shot = shots_get(shots, number);
    return stayed(checker, audit, shot, max_u64(shot->step, audit->lingering),
                  min_u64(shot->step + shots->tick_hz - 1, audit->newest), false);
}

void audit_held_shot(struct checker *checker, struct audit *audit, const struct sighting *replica)
{
    uint64_t number = replica->shot - 1;
    if (is_extra(checker, audit, number)) {
        audit_differ(checker, audit, MISMATCH_EXTRA, replica->guid);
        return;
    }
    *held_in(checker, number) = checker->audit_number;
    uint64_t step = record_step_of(checker->record, replica->frame);
    if (step && !judge_shot_is_whole(checker->record, replica, step))
        audit_differ(checker, audit, MISMATCH_TORN, replica->guid);
    else if (step < audit->fresh) /* it moves in every step */
        audit_differ(checker, audit, MISMATCH_STALE, replica->guid);
}

void audit_other_shots(struct checker *checker, struct audit *audit)
{
    const struct shots *shots = &checker->record->shots;
    uint64_t end = shots_fired(shots, audit->fired);
    for (uint64_t number = shots_landed(shots, audit->newest); number < end; number++)
        if (stayed(checker, audit, shots_get(shots, number), audit->noticed, audit->newest, true) &&
            *held_in(checker, number) != checker->audit_number)
            audit_differ(checker, audit, MISMATCH_MISSING, 0);
}
