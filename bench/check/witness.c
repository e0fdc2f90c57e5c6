#include "bench/check/witness.h"

enum {
    DELAY_FADE_FRAMES = 32,
    RECOVERY_US = 3 * US_PER_S,
};

static void note_jolt(struct witness *witness, uint64_t jolt_us, uint64_t now_us)
{
    if (jolt_us > WITNESS_JOLT_US)
        witness->recovered_us = now_us + RECOVERY_US;
    if (jolt_us < witness->jolt_us && now_us < witness->jolted_us + RECOVERY_US)
        return;
    witness->jolt_us = jolt_us;
    witness->jolted_us = now_us;
}

static void note_delay(struct witness *witness, uint64_t delay_us)
{
    witness->delay_us =
        max_u64(witness->delay_us - witness->delay_us / DELAY_FADE_FRAMES, delay_us);
    witness->least_delay_us = min_u64(witness->least_delay_us - 1, delay_us) + 1;
    if (delay_us >= witness->least_delay_us + WITNESS_QUEUE_US)
        witness->saturated_frames = 0;
}

void witness_note_frame(struct witness *witness, const struct record *record, uint64_t frame,
                        uint64_t now_us)
{
    if (frame <= witness->frame)
        return;
    uint64_t whole_us = witness->servings[(witness->serving_count - 1) % WITNESS_SERVINGS].heard_us;
    uint64_t place = witness->serving_count++ % WITNESS_SERVINGS;
    witness->servings[place].frame = frame;
    witness->servings[place].heard_us = now_us;

    /* A frame may take several packets, so it is known to be whole only when the next begins. */
    uint64_t whole = witness->frame;
    witness->frame = frame;
    witness->saturated_frames = witness->was_saturated ? witness->saturated_frames + 1 : 0;
    bool is_excused = witness->was_saturated &&
                      witness->saturated_frames <= WITNESS_SATURATED_S * record->tick_hz;
    witness->was_saturated = false;
    if (!whole) {
        witness->first_frame = frame;
        witness->recovered_us = now_us + RECOVERY_US;
        return;
    }
    uint64_t step = record_knows(record, whole) ? record_step_of(record, whole) : 0;
    if (!step)
        return;
    uint64_t committed_us = record_step(record, step)->committed_us;
    note_delay(witness, whole_us - min_u64(committed_us, whole_us));
    uint64_t due_us = witness->lost_us > whole_us ? now_us : whole_us + US_PER_S / record->tick_hz;
    note_jolt(witness, now_us - min_u64(due_us, now_us), now_us);
    if (committed_us >= witness->acked_us && ++witness->calm_frames >= WITNESS_REPAIR_FRAMES &&
        !is_excused) {
        witness->horizon = step;
        witness->frame_before_horizon =
            witness->servings[(witness->serving_count - 3) % WITNESS_SERVINGS].frame;
    }
}

uint64_t witness_frame_at(const struct witness *witness, uint64_t at_us)
{
    for (uint64_t age = 1; age <= min_u64(witness->serving_count, WITNESS_SERVINGS); age++) {
        uint64_t place = (witness->serving_count - age) % WITNESS_SERVINGS;
        if (witness->servings[place].heard_us <= at_us)
            return witness->servings[place].frame;
    }
    return witness->first_frame;
}

uint64_t witness_calm_frame(const struct witness *witness, uint64_t servings)
{
    if (servings >= min_u64(witness->serving_count, WITNESS_SERVINGS))
        return 0;
    uint64_t place = (witness->serving_count - 1 - servings) % WITNESS_SERVINGS;
    uint64_t frame = witness->servings[place].frame, heard_us = witness->servings[place].heard_us;
    bool calm = heard_us > max_u64(witness->acked_us, witness->recovered_us);
    return calm && frame > witness->synced_frame ? frame : 0;
}

void witness_note_loss(struct witness *witness, uint64_t now_us)
{
    witness->lost_us = now_us;
    witness->acked_us = UINT64_MAX;
    witness->calm_frames = 0;
}

void witness_note_ack(struct witness *witness, uint64_t written_us, uint64_t now_us)
{
    if (witness->acked_us == UINT64_MAX && written_us > witness->lost_us)
        witness->acked_us = now_us;
}

void witness_note_despawn(struct witness *witness, uint64_t guid, uint64_t now_us)
{
    uint32_t place = witness->despawn_count++ % WITNESS_DESPAWNS;
    witness->despawns[place].guid = guid;
    witness->despawns[place].at_us = now_us;
}

bool witness_saw_despawn(const struct witness *witness, uint64_t guid, uint64_t since_us)
{
    for (uint32_t i = 0; i < min_u64(witness->despawn_count, WITNESS_DESPAWNS); i++)
        if (witness->despawns[i].guid == guid && witness->despawns[i].at_us >= since_us)
            return true;
    return false;
}
