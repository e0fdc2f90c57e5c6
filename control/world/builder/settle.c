/*
 * Flattens owner and attachment chains. Each walk is bounded, so a loop of links is harmless, and
 * reads standings alone, so the order in which actors are settled does not matter.
 */
#include "control/world/builder/changelist.h"
#include "control/world/builder/standings.h"

static const struct actor_class *class_of(const struct standings *standings, uint32_t actor)
{
    return snapshot_actor(standings->draft->next, actor)->cls;
}

/* The actor whose traits count for this one. The step to it is not one of THRONG_MAX_LINKS. */
static uint32_t bearer_of(const struct standings *standings, uint32_t actor)
{
    const struct standing *standing = standings->by_actor[actor];
    return standing->is_subobject ? standing_link(standing, THRONG_TRAIT_OWNER_ACTOR) : actor;
}

/* Whose answer an actor takes, in the order of the rules, or NO_ACTOR. */
static uint32_t leader_of(const struct standings *standings, uint32_t actor)
{
    const struct standing *standing = standings->by_actor[actor];
    const struct actor_class *cls = class_of(standings, actor);
    if (cls->always_relevant)
        return NO_ACTOR;
    if (standing->traits[THRONG_TRAIT_USES_OWNER_RELEVANCY] &&
        standing->traits[THRONG_TRAIT_OWNER_ACTOR])
        return standing_link(standing, THRONG_TRAIT_OWNER_ACTOR);
    return cls->only_relevant_to_owner ? NO_ACTOR : standing_link(standing, THRONG_TRAIT_PARENT);
}

static uint32_t anchor_of(const struct standings *standings, uint32_t actor)
{
    int step = -standings->by_actor[actor]->is_subobject;
    for (; step < THRONG_MAX_LINKS && leader_of(standings, actor) != NO_ACTOR; step++)
        actor = leader_of(standings, actor);
    return actor;
}

static uint64_t owner_of(const struct standings *standings, uint32_t actor)
{
    actor = bearer_of(standings, actor);
    for (int step = 0; step <= THRONG_MAX_LINKS && actor != NO_ACTOR; step++) {
        const struct standing *standing = standings->by_actor[actor];
        if (standing->owner != THRONG_NO_CLIENT)
            return standing->owner;
        actor = standing_link(standing, THRONG_TRAIT_OWNER_ACTOR);
    }
    return THRONG_NO_CLIENT;
}

static float cull_distance_of(const struct standings *standings, uint32_t actor)
{
    uint64_t own = standings->by_actor[actor]->traits[THRONG_TRAIT_CULL_DISTANCE];
    return own ? (float)trait_real(own) : class_of(standings, actor)->cull_distance;
}

/* Spreading ----------------------------------------------------------------------------------- */

/* Returns whether the dependant is now upset further than it was. */
static bool pass_on(struct standings *standings, uint32_t actor, uint32_t dependant)
{
    const struct standing *from = standings->by_actor[actor];
    struct standing *to = standings->by_actor[dependant];
    bool follows = leader_of(standings, dependant) == actor;
    bool reached[] = {
        [UPSET_MOVED] = follows,
        [UPSET_RULED] = follows || standing_link(to, THRONG_TRAIT_OWNER_ACTOR) == actor,
    };
    bool further = false;
    for (size_t upset = 0; upset < COUNT_OF(reached); upset++) {
        if (reached[upset] && from->upsets[upset] > to->upsets[upset] + 1) {
            to->upsets[upset] = from->upsets[upset] - 1;
            further = true;
        }
    }
    if (further && !to->listed)
        indices_push(&standings->unsettled, dependant);
    to->listed |= further;
    return further;
}

static void spread(struct standings *standings)
{
    struct indices *queue = &standings->spreading;
    queue->count = 0;
    for (uint32_t i = 0; i < standings->unsettled.count; i++)
        indices_push(queue, standings->unsettled.items[i]);

    for (uint32_t next = 0; next < queue->count; next++) {
        uint32_t actor = queue->items[next];
        const struct actor_list *list = snapshot_dependants(standings->draft->next, actor);
        for (uint32_t i = 0; list && i < list->count; i++)
            if (pass_on(standings, actor, list->actors[i]))
                indices_push(queue, list->actors[i]);
    }
}

/* Settling ------------------------------------------------------------------------------------ */

/* NULL for an actor that has no trait. */
static const struct rules *make_rules(const struct standings *standings, uint32_t actor)
{
    uint32_t bearer = bearer_of(standings, actor);
    const struct standing *own = standings->by_actor[actor],
                          *standing = standings->by_actor[bearer];
    const uint64_t *traits = standing->traits;
    uint64_t any = standing->hidden_from_count | own->is_subobject;
    for (size_t trait = 0; trait < TRAIT_COUNT; trait++)
        any |= traits[trait];
    if (!any)
        return NULL;

    struct rules *rules =
        heap_alloc(standings->draft->heap, rules_size(standing->hidden_from_count));
    *rules = (struct rules){
        .groups = traits[THRONG_TRAIT_GROUPS],
        .secret_groups = traits[THRONG_TRAIT_SECRET_GROUPS],
        .space = (uint32_t)traits[THRONG_TRAIT_SPACE],
        .instigator = standing_link(own, THRONG_TRAIT_INSTIGATOR),
        .leader = leader_of(standings, actor),
        .cull_distance = cull_distance_of(standings, actor),
        .linger_ms = class_of(standings, bearer)->linger_ms,
        .hidden = traits[THRONG_TRAIT_HIDDEN],
        .autonomous = traits[THRONG_TRAIT_AUTONOMOUS],
        .physics = traits[THRONG_TRAIT_PHYSICS],
        .custom = own->traits[THRONG_TRAIT_CUSTOM],
        .hidden_from_count = standing->hidden_from_count,
    };
    put_bytes((uint8_t *)rules->hidden_from, standing->hidden_from,
              standing->hidden_from_count * sizeof(uint64_t));
    return rules;
}

static struct filing filing_of(const struct standings *standings, uint32_t actor)
{
    const struct standing *own = standings->by_actor[actor];
    const struct standing *bearer = standings->by_actor[bearer_of(standings, actor)];
    uint32_t anchor = anchor_of(standings, actor);
    const struct standing *standing = standings->by_actor[anchor];
    const struct actor_class *cls = class_of(standings, anchor);
    struct filing filing = {standing->place, cull_distance_of(standings, anchor),
                            (uint32_t)bearer->traits[THRONG_TRAIT_SPACE], TIER_NOWHERE};
    filing.place.yaw = own->place.yaw;
    if (cls->always_relevant || !standing->traits[THRONG_TRAIT_HIDDEN])
        filing.tier = space_tier(standings->space, cls, filing.reach);
    return filing;
}

static void settle(struct standings *standings, uint32_t actor, uint64_t now_us)
{
    const struct standing *standing = standings->by_actor[actor];
    struct edit edit = draft_actor(standings->draft, actor);
    struct filing filing = filing_of(standings, actor);
    space_move(standings->space, edit, &filing, standing->upsets[UPSET_RULED], now_us);

    if (standing->upsets[UPSET_RULED]) {
        uint64_t owner = owner_of(standings, actor);
        views_change_owner(standings->views, actor, edit.entry->actor->owner, owner);
        encode_ruling(standings->draft, edit, owner, make_rules(standings, actor));
    }
    if (standing->upsets[UPSET_REST] || edit.entry->actor->born == standings->draft->next->frame)
        space_rest(standings->space, edit);
}

/* Those who get an actor by right may be anywhere, beyond the reach of an alert. */
static void alert_the_entitled(struct standings *standings, uint32_t actor)
{
    for (int step = 0; step <= THRONG_MAX_LINKS + 1 && actor != NO_ACTOR; step++) {
        views_alert(standings->views, snapshot_actor(standings->draft->next, actor)->owner);
        views_alert_watchers(standings->views, actor);
        views_alert_watchers(standings->views,
                             standing_link(standings->by_actor[actor], THRONG_TRAIT_INSTIGATOR));
        actor = leader_of(standings, actor);
    }
}

void standings_settle(struct standings *standings, uint64_t now_us)
{
    struct indices *unsettled = &standings->unsettled;
    spread(standings);
    for (uint32_t i = 0; i < unsettled->count; i++)
        if (standings->by_actor[unsettled->items[i]]) /* else it has been destroyed since */
            settle(standings, unsettled->items[i], now_us);

    while (unsettled->count) {
        uint32_t actor = unsettled->items[--unsettled->count];
        struct standing *standing = standings->by_actor[actor];
        if (!standing)
            continue;
        if (standing->upsets[UPSET_RULED])
            alert_the_entitled(standings, actor);
        memset(standing->upsets, 0, sizeof standing->upsets);
        standing->listed = false;
        const struct snapshot *next = standings->draft->next;
        if (!snapshot_actor(next, actor)->rules && !snapshot_dependants(next, actor))
            standings_remove(standings, actor);
    }
}
