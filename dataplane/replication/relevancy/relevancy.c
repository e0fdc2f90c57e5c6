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

bool verdict_admits(enum verdict verdict, bool in_range)
{
    return verdict == VERDICT_IN_RANGE ? in_range : verdicts[verdict].relevant;
}

static const struct rules *rules_of(const struct actor *actor)
{
    static const struct rules none = {.instigator = NO_ACTOR, .leader = NO_ACTOR};
    return actor->rules ? actor->rules : &none;
}

bool relevancy_hides(const struct actor *actor, uint64_t client_id)
{
    const struct rules *rules = rules_of(actor);
    uint32_t at = ids_search(rules->hidden_from, rules->hidden_from_count, client_id);
    return at < rules->hidden_from_count && rules->hidden_from[at] == client_id;
}

/* A level's own actor needs only the name, so that it can tell the client of another hash. */
static bool has_level(const struct viewer *viewer, const struct placement *placement)
{
    const struct loaded_level *level = connection_view_level(
        view_of_connection(viewer->view, viewer->connection_id), placement->level_key);
    return level && (level->hash == placement->level_hash || !placement->number);
}

enum verdict relevancy_screen(const struct viewer *viewer, const struct actor *actor)
{
    const struct rules *rules = rules_of(actor);
    if (rules->space != viewer->view->space)
        return VERDICT_OTHER_SPACE;
    if (rules->groups && !(rules->groups & viewer->view->groups))
        return VERDICT_OTHER_GROUPS;
    if (relevancy_hides(actor, viewer->client_id))
        return VERDICT_HIDDEN_FROM_CLIENT;
    if (UNLIKELY(actor->extras) && actor->extras->placement &&
        !has_level(viewer, actor->extras->placement))
        return VERDICT_LEVEL_NOT_LOADED;

    if (actor->cls->always_relevant)
        return VERDICT_ALWAYS_RELEVANT;
    return actor->owner == viewer->client_id ? VERDICT_OWNED : VERDICT_IN_RANGE;
}

/* The rules for one actor of a chain. VERDICT_IN_RANGE means that none said yes or no. */
static inline enum verdict judge_link(const struct viewer *viewer, const struct actor *actor,
                                      uint32_t index, uint32_t instigator)
{
    enum verdict verdict = relevancy_screen(viewer, actor);
    if (verdict != VERDICT_IN_RANGE)
        return verdict;
    if (UNLIKELY(actor->extras) && actor->extras->outer && actor->cls->only_relevant_to_owner)
        return VERDICT_OWNER_ONLY;
    if (viewer_looks_from(viewer, index))
        return VERDICT_VIEW_TARGET;
    return viewer_looks_from(viewer, instigator) ? VERDICT_INSTIGATED : VERDICT_IN_RANGE;
}

/* Rule 2 comes before rule 3, and rule 4 after it: the builder chose the leaders so. */
static enum verdict judge_last_link(const struct actor *actor)
{
    if (actor->cls->only_relevant_to_owner)
        return VERDICT_OWNER_ONLY;
    return rules_of(actor)->hidden ? VERDICT_HIDDEN : VERDICT_IN_RANGE;
}

static inline enum verdict follow_links(const struct snapshot *snapshot,
                                        const struct viewer *viewer, uint32_t *index)
{
    for (unsigned left = actor_most_links(snapshot_actor(snapshot, *index));; left--) {
        const struct actor *actor = snapshot_actor(snapshot, *index);
        const struct rules *rules = rules_of(actor);
        enum verdict verdict = judge_link(viewer, actor, *index, rules->instigator);
        if (verdict != VERDICT_IN_RANGE)
            return verdict;
        if (rules->leader == NO_ACTOR || !left)
            return judge_last_link(actor);
        *index = rules->leader;
    }
}

/* An index of that frame, or NO_ACTOR if it is no longer the same actor's. */
static uint32_t still_alive(const struct snapshot *snapshot, uint32_t index, uint64_t frame)
{
    const struct actor *actor = index == NO_ACTOR ? NULL : snapshot_actor(snapshot, index);
    return actor && actor->born <= frame ? index : NO_ACTOR;
}

enum verdict relevancy_judge_call(const struct snapshot *snapshot, const struct viewer *viewer,
                                  const struct call *call, const struct actor **decider)
{
    struct party party = {call->actor, call->index};
    for (unsigned link = 0;; party = call->leaders[link++]) {
        *decider = party.actor;
        enum verdict verdict =
            judge_link(viewer, party.actor, still_alive(snapshot, party.index, call->frame),
                       still_alive(snapshot, rules_of(party.actor)->instigator, call->frame));
        if (verdict != VERDICT_IN_RANGE)
            return verdict;
        if (link == call->leader_count)
            return judge_last_link(party.actor);
    }
}

enum verdict relevancy_judge(const struct snapshot *snapshot, const struct viewer *viewer,
                             uint32_t *index)
{
    /* An actor's place is that of the one at the end of its links. */
    bool located = place_is_located(snapshot_place(snapshot, *index));
    enum verdict verdict = follow_links(snapshot, viewer, index);
    return verdict == VERDICT_IN_RANGE && !located ? VERDICT_NO_LOCATION : verdict;
}

enum verdict relevancy_entitlement(const struct snapshot *snapshot, const struct viewer *viewer,
                                   uint32_t index)
{
    return relevancy_judge(snapshot, viewer, &index);
}

struct explanation relevancy_explain(const struct snapshot *snapshot, struct question question)
{
    struct viewer viewer;
    viewer_init(&viewer, snapshot, question.client_id, question.connection_id, question.view);
    uint32_t actor = question.actor;
    const struct place *place = snapshot_place(snapshot, actor);
    struct explanation why = {.verdict = relevancy_judge(snapshot, &viewer, &actor)};
    const struct actor *decider = snapshot_actor(snapshot, actor);

    if (question.await_admission &&
        !view_of_connection(viewer.view, question.connection_id)->admitted)
        why.verdict = VERDICT_NOT_ADMITTED;

    float squared = viewer_distance(&viewer, place);
    if (why.verdict == VERDICT_IN_RANGE && isnan(squared)) {
        why.verdict = VERDICT_NO_VIEW;
    } else if (why.verdict == VERDICT_IN_RANGE) {
        float cull = decider->rules ? decider->rules->cull_distance : decider->cls->cull_distance;
        why.distance = sqrt((double)squared);
        why.cull_distance = cull;
        if (squared > cull * cull)
            why.verdict = VERDICT_OUT_OF_RANGE;
    }
    why.relevant = verdicts[why.verdict].relevant;
    why.name = verdicts[why.verdict].name;
    why.meaning = verdicts[why.verdict].meaning;
    why.guid = decider->guid;
    return why;
}
