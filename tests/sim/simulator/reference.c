#include "tests/sim/simulator/reference.h"

#include <assert.h>
#include <stdlib.h>

struct ref_world *ref_create(void)
{
    struct ref_world *world = calloc(1, sizeof *world + REF_ACTORS * sizeof *world->actors);
    assert(world);
    world->end = 1;
    return world;
}

struct ref_world *ref_copy(const struct ref_world *world)
{
    size_t size = sizeof *world + world->end * sizeof *world->actors;
    struct ref_world *copy = malloc(size);
    assert(copy);
    return memcpy(copy, world, size);
}

struct ref_world *ref_spare(const struct ref_world *before, const struct ref_world *after,
                            const bool sent[REF_ACTORS])
{
    struct ref_world *spared = NULL;
    for (uint32_t actor = 1; actor < after->end; actor++) {
        if (after->actors[actor].alive || !sent[actor] ||
            (actor < before->end && !before->actors[actor].alive))
            continue;
        spared = spared ? spared : ref_copy(after);
        spared->actors[actor].alive = true;
    }
    return spared;
}

uint32_t ref_link(const struct ref_world *world, uint32_t actor, enum throng_trait trait)
{
    uint32_t target = (uint32_t)world->actors[actor].traits[trait];
    return world->actors[target].alive ? target : 0;
}

void ref_reach(const struct ref_world *world, uint32_t actor, bool reached[REF_ACTORS])
{
    uint32_t queue[2 * REF_ACTORS + 1];
    memset(reached, 0, REF_ACTORS * sizeof *reached);
    queue[0] = actor;
    for (uint32_t next = 0, end = 1; next < end; next++) {
        uint32_t at = queue[next], outer = world->actors[at].outer;
        if (!world->actors[at].alive || reached[at])
            continue;
        reached[at] = true;
        queue[end++] = outer ? outer : ref_link(world, at, THRONG_TRAIT_OWNER_ACTOR);
        queue[end++] = ref_link(world, at, THRONG_TRAIT_PARENT);
    }
}

uint32_t ref_owner(const struct ref_world *world, uint32_t actor)
{
    actor = ref_whole(world, actor);
    for (int steps = 0; actor && steps <= THRONG_MAX_LINKS; steps++) {
        if (world->actors[actor].owner != REF_NOBODY)
            return world->actors[actor].owner;
        uint32_t outer = world->actors[actor].outer;
        actor = outer ? outer : ref_link(world, actor, THRONG_TRAIT_OWNER_ACTOR);
    }
    return REF_NOBODY;
}

/* Relevancy ----------------------------------------------------------------------------------- */

bool ref_bars(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor)
{
    const struct ref_actor *it = &world->actors[ref_whole(world, actor)];
    uint64_t groups = it->traits[THRONG_TRAIT_GROUPS];
    return !seat->admitted || it->traits[THRONG_TRAIT_SPACE] != seat->space ||
           (groups && !(groups & seat->said->traits[THRONG_CLIENT_TRAIT_GROUPS])) ||
           it->hidden_from >> seat->client & 1 || it->level & ~seat->levels;
}

/* For a subobject, rule 3 comes before its actor's answer. */
static bool is_private(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor)
{
    const struct ref_actor *it = &world->actors[actor];
    return it->outer && it->cls->only_relevant_to_owner && ref_owner(world, actor) != seat->client;
}

/* Rule 1. */
static bool is_granted(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor)
{
    uint32_t instigator = ref_link(world, actor, THRONG_TRAIT_INSTIGATOR);
    for (int viewer = 0; viewer < THRONG_MAX_VIEWERS; viewer++) {
        uint32_t target = seat->said->views[viewer].target;
        if (target && (target == actor || target == instigator))
            return true;
    }
    return world->actors[actor].cls->always_relevant || ref_owner(world, actor) == seat->client;
}

/* Rules 2 and 4: the actor whose answer this one takes, or 0. */
static uint32_t leader_of(const struct ref_world *world, uint32_t actor)
{
    const struct ref_actor *it = &world->actors[actor];
    uint32_t owner_actor = ref_link(world, actor, THRONG_TRAIT_OWNER_ACTOR);
    if (it->outer || it->cls->always_relevant)
        return it->outer;
    if (it->traits[THRONG_TRAIT_USES_OWNER_RELEVANCY] && owner_actor)
        return owner_actor;
    return it->cls->only_relevant_to_owner ? 0 : ref_link(world, actor, THRONG_TRAIT_PARENT);
}

uint32_t ref_anchor(const struct ref_world *world, uint32_t actor)
{
    actor = ref_whole(world, actor);
    for (int steps = 0; steps < THRONG_MAX_LINKS && leader_of(world, actor); steps++)
        actor = leader_of(world, actor);
    return actor;
}

enum ruling ref_rule(const struct ref_world *world, const struct ref_seat *seat, uint32_t actor)
{
    if (is_private(world, seat, actor))
        return RULED_OUT;
    actor = ref_whole(world, actor);
    for (int steps = 0;; steps++) {
        if (ref_bars(world, seat, actor) || is_private(world, seat, actor))
            return RULED_OUT;
        if (is_granted(world, seat, actor))
            return RULED_IN;
        if (steps == THRONG_MAX_LINKS || !leader_of(world, actor))
            break;
        actor = leader_of(world, actor);
    }
    /* Rules 3 and 5. */
    const struct ref_actor *it = &world->actors[actor];
    if (it->cls->only_relevant_to_owner ||
        world->actors[ref_whole(world, actor)].traits[THRONG_TRAIT_HIDDEN] || !it->located)
        return RULED_OUT;
    return RULED_BY_DISTANCE;
}

/* Conditions ---------------------------------------------------------------------------------- */

enum throng_proxy ref_proxy(const struct ref_world *world, uint32_t client, uint32_t actor)
{
    actor = ref_whole(world, actor);
    return world->actors[actor].traits[THRONG_TRAIT_AUTONOMOUS] && ref_owner(world, actor) == client
               ? THRONG_PROXY_AUTONOMOUS
               : THRONG_PROXY_SIMULATED;
}

static enum disclosure shown_if(bool entitled)
{
    return entitled ? SHOWN_CURRENT : SHOWN_NOTHING;
}

enum disclosure ref_disclose(const struct ref_world *world, const struct ref_seat *seat,
                             uint32_t actor, enum throng_condition condition)
{
    const uint64_t *traits = world->actors[ref_whole(world, actor)].traits;
    uint32_t client = seat->client;
    switch (condition) {
    case THRONG_CONDITION_NONE:
        return SHOWN_CURRENT;
    case THRONG_CONDITION_OWNER_ONLY:
        return shown_if(ref_owner(world, actor) == client);
    case THRONG_CONDITION_SKIP_OWNER:
        return shown_if(ref_owner(world, actor) != client);
    case THRONG_CONDITION_SIMULATED_ONLY:
        return shown_if(ref_proxy(world, client, actor) == THRONG_PROXY_SIMULATED);
    case THRONG_CONDITION_AUTONOMOUS_ONLY:
        return shown_if(ref_proxy(world, client, actor) == THRONG_PROXY_AUTONOMOUS);
    case THRONG_CONDITION_SIMULATED_OR_PHYSICS:
        return shown_if(ref_proxy(world, client, actor) == THRONG_PROXY_SIMULATED ||
                        traits[THRONG_TRAIT_PHYSICS]);
    case THRONG_CONDITION_INITIAL_ONLY:
        return SHOWN_INITIAL;
    case THRONG_CONDITION_INITIAL_OR_OWNER:
        return ref_owner(world, actor) == client ? SHOWN_CURRENT : SHOWN_INITIAL;
    case THRONG_CONDITION_CUSTOM:
        return shown_if(world->actors[actor].traits[THRONG_TRAIT_CUSTOM]);
    case THRONG_CONDITION_GROUP_ONLY:
        return shown_if(traits[THRONG_TRAIT_SECRET_GROUPS] &
                        seat->said->traits[THRONG_CLIENT_TRAIT_GROUPS]);
    case THRONG_CONDITION_NEVER:
        break;
    }
    return SHOWN_NOTHING;
}
