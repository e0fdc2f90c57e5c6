#include "bench/check/judge.h"

/* Properties ---------------------------------------------------------------------------------- */

static bool sheet_matches(const struct sheet *held, const struct sheet *written, bool is_owner)
{
    for (uint32_t stat = 0; stat < STATS; stat++)
        if (held->codes[stat] != written->codes[stat] && (is_owner || !stat_is_secret(stat)))
            return false;
    return true;
}

bool judge_matches(const struct record *record, const struct witness *witness,
                   const struct sighting *replica, uint32_t actor, uint64_t from, uint64_t to)
{
    const struct gear *gear = replica->gear;
    if ((record->scene.equipped && actor < record->scene.players) != (gear != NULL))
        return false;
    for (uint64_t step = to; step >= from; step--)
        if (pose_equal(&replica->pose, record_pose(record, step, actor)) &&
            (!gear || sheet_matches(&gear->sheet, &record_kit(record, step, actor)->sheet,
                                    actor == witness->player)))
            return true;
    return false;
}

/* A frame shows a slow actor as it was when it was last due. */
bool judge_is_whole(const struct record *record, const struct witness *witness,
                    const struct sighting *replica, uint32_t actor, uint64_t step)
{
    uint64_t from = judge_lag_us(record, actor) ? min_u64(record_oldest(record), step) : step;
    return judge_matches(record, witness, replica, actor, from, step);
}

bool judge_shot_is_whole(const struct record *record, const struct sighting *replica, uint64_t step)
{
    if (!shots_in_flight(&record->shots, replica->shot - 1, step))
        return false;
    struct pose pose = shot_pose(shots_get(&record->shots, replica->shot - 1), step);
    return pose_equal(&replica->pose, &pose);
}

/* Inventories --------------------------------------------------------------------------------- */

bool judge_had_item(const struct record *record, uint32_t player, const struct item *item,
                    uint64_t from)
{
    for (uint64_t step = record_committed(record); step >= from; step--)
        if (item_equal(item, &record_kit(record, step, player)->items[item_place(item)]))
            return true;
    return false;
}

bool judge_inventory(const struct record *record, uint32_t player, const struct gear *gear,
                     uint64_t from, bool complete)
{
    if (gear->item_count > COUNT_OF(gear->items))
        return false;
    bool held[INVENTORY_ITEMS] = {0};
    for (const struct item *item = gear->items; item < gear->items + gear->item_count; item++) {
        if (!judge_had_item(record, player, item, from))
            return false;
        held[item_place(item)] = true;
    }
    const struct kit *then = record_kit(record, from, player);
    const struct kit *now = record_kit(record, record_committed(record), player);
    for (uint32_t place = 0; complete && place < INVENTORY_ITEMS; place++)
        if (!held[place] && then->items[place].key == now->items[place].key)
            return false;
    return true;
}

/* Lanes --------------------------------------------------------------------------------------- */

static void blame_lane(struct checker *checker, struct witness *witness, enum lane_kind kind)
{
    static const enum mismatch mismatches[LANE_KINDS] = {
        [LANE_SERVER_CALLS] = MISMATCH_SERVER_CALL,
        [LANE_OWNER_CALLS] = MISMATCH_OWNER_CALL,
        [LANE_INPUTS] = MISMATCH_INPUT,
    };
    judge_blame(checker, witness, mismatches[kind], checker->record->guids[witness->player],
                witness->frame);
}

void judge_lanes(struct checker *checker, struct witness *witness)
{
    for (enum lane_kind kind = 0; checker->record->lanes && kind < LANE_KINDS; kind++)
        for (; witness->blamed[kind] < checker->record->lanes[witness->player][kind].wrong;
             witness->blamed[kind]++)
            blame_lane(checker, witness, kind);
}

void checker_judge_inputs(struct checker *checker, uint32_t player)
{
    if (checker->record->lanes && checker->record->lanes[player][LANE_INPUTS].wrong)
        judge_lanes(checker, &(struct witness){.player = player});
}

/* Any input may be lost, the last one too. So they go on, and one of the later ones must come. */
bool judge_lanes_are_drained(struct checker *checker, struct witness *witness, bool final)
{
    bool drained = true;
    for (enum lane_kind kind = 0; checker->record->lanes && kind < LANE_KINDS; kind++) {
        const struct lane *lane = &checker->record->lanes[witness->player][kind];
        if (lane->newest >= (kind == LANE_INPUTS ? witness->inputs_at_rest : lane->sent))
            continue;
        drained = false;
        if (final)
            blame_lane(checker, witness, kind);
    }
    return drained;
}
