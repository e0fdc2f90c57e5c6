#include "control/world/sequencer/sequencer.h"

void inheritance_init(struct inheritance *inheritance, uint64_t own_world_id)
{
    inheritance->leap = ADOPTION_MARGIN + own_world_id % ADOPTION_MARGIN;
}

static void leap(struct sequencer *sequencer, uint64_t first, uint64_t highest_guid)
{
    struct inheritance *inheritance = &sequencer->inheritance;
    uint64_t number = (highest_guid + inheritance->leap) / 2;
    sequencer->guids_issued[false] = sequencer->guids_issued[true] = number;
    inheritance->spans[inheritance->span_count].first = first;
    inheritance->spans[inheritance->span_count++].end = guid_numbered(number, false);
}

void inheritance_begin(struct sequencer *sequencer, uint64_t highest_guid)
{
    leap(sequencer, 0, highest_guid);
}

/* A spawn without a claim then gets a NetGUID that none can claim. */
void inheritance_claim_all(struct sequencer *sequencer)
{
    sequencer->guids_issued[false] = sequencer->guids_issued[true] = bit_at(CLAIM_BITS) / 2;
    sequencer->inheritance.grants_all = true;
}

static bool is_inherited(const struct inheritance *inheritance, uint64_t guid)
{
    for (uint32_t i = 0; i < inheritance->span_count; i++)
        if (guid >= inheritance->spans[i].first && guid < inheritance->spans[i].end)
            return true;
    return false;
}

bool inheritance_may_grant(const struct sequencer *sequencer, uint64_t guid)
{
    const struct inheritance *inheritance = &sequencer->inheritance;
    return guid > sequencer_highest_guid(sequencer) ||
           (is_inherited(inheritance, guid) && map_get(&inheritance->buried, guid) == MAP_NONE);
}

bool inheritance_grant(struct sequencer *sequencer, uint64_t guid)
{
    const struct inheritance *inheritance = &sequencer->inheritance;
    if (inheritance->grants_all)
        return true;
    uint64_t issued = sequencer_highest_guid(sequencer);
    if (guid > issued && inheritance->span_count < MAX_LEAPS)
        leap(sequencer, issued + 1, max_u64(guid, sequencer->whole.highest_guid));
    return is_inherited(inheritance, guid) && map_get(&inheritance->buried, guid) == MAP_NONE;
}

void inheritance_bury(struct inheritance *inheritance, uint64_t guid)
{
    if (is_inherited(inheritance, guid) && inheritance->buried.count < MAX_ACTORS)
        must(map_put(&inheritance->buried, guid, 0));
}
