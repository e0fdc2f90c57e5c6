/* The rules of relevancy: the first that matches decides. */
#include "dataplane/replication/stages.h"

static const struct {
    const char *name;
    bool relevant;
    const char *meaning;
} verdicts[] = {
#define X(NAME, ...) {__VA_ARGS__},
    VERDICTS(X)
#undef X
};

bool verdict_is_relevant(enum verdict verdict)
{
    return verdicts[verdict].relevant;
}

enum verdict relevancy_entitlement(const struct snapshot *snapshot, const struct viewer *viewer,
                                   uint32_t index)
{
    const struct actor *actor = snapshot_actor(snapshot, index);
    if (actor->cls->always_relevant)
        return VERDICT_ALWAYS_RELEVANT;
    if (actor->owner == viewer->client_id)
        return VERDICT_OWNED;
    if (index == viewer->target)
        return VERDICT_VIEW_TARGET;
    if (actor->cls->only_relevant_to_owner)
        return VERDICT_OWNER_ONLY;
    if (!place_is_located(snapshot_place(snapshot, index)))
        return VERDICT_NO_LOCATION;
    return VERDICT_IN_RANGE;
}

struct explanation relevancy_explain(const struct snapshot *snapshot, uint64_t client_id,
                                     struct view_ref view, uint32_t actor)
{
    struct viewer viewer = viewer_of(snapshot, client_id, view);
    struct explanation why = {.verdict = relevancy_entitlement(snapshot, &viewer, actor)};

    if (why.verdict == VERDICT_IN_RANGE && !place_is_located(&viewer.place)) {
        why.verdict = VERDICT_NO_VIEW;
    } else if (why.verdict == VERDICT_IN_RANGE) {
        float squared = place_distance_squared(snapshot_place(snapshot, actor), &viewer.place);
        float cull = snapshot_actor(snapshot, actor)->cls->cull_distance;
        why.distance = sqrt((double)squared);
        why.cull_distance = cull;
        if (squared > cull * cull)
            why.verdict = VERDICT_OUT_OF_RANGE;
    }
    why.relevant = verdicts[why.verdict].relevant;
    why.name = verdicts[why.verdict].name;
    why.meaning = verdicts[why.verdict].meaning;
    return why;
}
