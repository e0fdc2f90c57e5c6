/* Spawns that ask for their NetGUID. See whole.h. */
#include <inttypes.h>

#include "control/world/sequencer/sequencer.h"
#include "protocol/base/error.h"
#include "protocol/operation.h"

bool claim_check(struct sequencer *sequencer, const struct source *source,
                 const struct operation *spawn, uint64_t guid, struct throng_error *error)
{
    struct whole *whole = &sequencer->whole;
    bool is_static = spawn->type == OPERATION_LEVEL || spawn->type == OPERATION_PLACE;
    if ((guid & 1) != is_static || guid < guid_numbered(1, is_static) || guid >> CLAIM_BITS)
        return FAIL(error, THRONG_INVALID, "such an actor cannot have NetGUID %" PRIu64, guid);
    if (whole->is_stated && guid > whole->highest_guid)
        return FAIL(error, THRONG_INVALID,
                    "NetGUID %" PRIu64 " is claimed, but %" PRIu64 " was named as the highest",
                    guid, whole->highest_guid);
    if (!(whole->is_stated ? whole->claims_count : source->claims_count))
        return true;
    if (map_get(&whole->claims, guid) != MAP_NONE)
        return FAIL(error, THRONG_INVALID, "NetGUID %" PRIu64 " is claimed twice", guid);
    must(map_put(&whole->claims, guid, source_binding(source, spawn->actor)->cls));
    return true;
}

/* Whether this spawn could have made it, in all that lasts for an actor's life. */
static bool could_make(const struct sequencer *sequencer, const struct source *source,
                       const struct operation *spawn, const struct tracked *actor)
{
    const struct annex *annex = actor->annex;
    if (spawn->type == OPERATION_LEVEL)
        return tracked_is_level(actor) && annex->level_key == spawn->level_key &&
               annex->level_hash == spawn->value;
    if (actor->cls != source_binding(source, spawn->actor)->cls)
        return false;
    if (!annex || annex->outer == NO_ACTOR)
        return spawn->type == OPERATION_SPAWN;
    return spawn->type != OPERATION_SPAWN &&
           annex->outer == sequencer_find_actor(sequencer, source, spawn->outer) &&
           annex->placement == (spawn->type == OPERATION_PLACE ? spawn->value + 1 : 0);
}

static void restate(struct sequencer *sequencer, struct source *source,
                    const struct operation *spawn, uint32_t index)
{
    struct tracked *actor = sequencer_touch(sequencer, index);
    const struct throng_class *layout = sequencer_layout(sequencer, actor);
    *source_binding(source, spawn->actor) = (struct binding){spawn->actor, index, actor->cls};
    actor->source = source;
    actor->handle_index = handle_index(spawn->actor);

    if (sequencer->whole.is_stated) {
        struct restated restated = {layout->bulk_count ? cells_set_aside(actor, layout) : NULL,
                                    actor->owner, index};
        must(buffer_append(&sequencer->whole.restated, &restated, sizeof restated));
    } else {
        rules_take_back_actor(sequencer, index); /* its items wait for the portrait */
    }
    lifetime_reset_state(sequencer, actor);
    actor->dirty = UINT64_MAX;
    tracked_set_owner(actor, spawn->type == OPERATION_SPAWN ? spawn->client_id : THRONG_NO_CLIENT);
}

/* In a mirror, the gists of a new original claim what the last one left. */
static bool may_restate(const struct sequencer *sequencer, uint32_t index)
{
    const struct tracked *actor = &sequencer->actors[index];
    return map_get(&sequencer->whole.claims, actor->guid) & CLAIM_IS_OWN ||
           (sequencer->inheritance.grants_all && !actor->source);
}

uint64_t claim_spawn(struct sequencer *sequencer, struct source *source,
                     const struct operation *spawn, uint64_t guid)
{
    uint32_t index = map_get(&sequencer->actors_by_guid, guid);
    if (index == NO_ACTOR) {
        if (inheritance_grant(sequencer, guid))
            return lifetime_begin(sequencer, source, spawn, guid);
    } else if (may_restate(sequencer, index)) {
        const struct tracked *actor = &sequencer->actors[index];
        if (!actor->destroyed && could_make(sequencer, source, spawn, actor)) {
            restate(sequencer, source, spawn, index);
            return guid;
        }
        lifetime_end(sequencer, index, source, false);
    }
    source_binding(source, spawn->actor)->handle = 0;
    if (spawn->type == OPERATION_PLACE)
        lifetime_raze(sequencer, sequencer_find_actor(sequencer, source, spawn->outer),
                      (uint32_t)spawn->value);
    return 0;
}
