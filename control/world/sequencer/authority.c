/* Who may change an actor, as validation asks. See tenure.h. */
#include <inttypes.h>

#include "control/world/sequencer/sequencer.h"
#include "protocol/base/error.h"
#include "protocol/operation.h"

bool authority_check(const struct sequencer *sequencer, const struct source *source, uint64_t name,
                     struct throng_error *error)
{
    const struct binding *binding = is_handle(name) ? source_binding(source, name) : NULL;
    if (binding && binding->cls == ALIAS_CLASS)
        return FAIL(error, THRONG_CONFLICT,
                    "this simulation has handed actor %#" PRIx64 " over, and has no authority",
                    name);
    uint32_t index = is_handle(name) ? NO_ACTOR : map_get(&sequencer->actors_by_guid, name);
    const struct tracked *actor = index == NO_ACTOR ? NULL : &sequencer->actors[index];
    if (!actor || !actor->source || source_is_operator(source) ||
        (actor->source == source && !tracked_is_in_transit(actor)))
        return true;
    if (actor->source == source)
        return FAIL(error, THRONG_CONFLICT, "actor %" PRIu64 " must be accepted first", name);
    return FAIL(error, THRONG_CONFLICT,
                "simulation %s has authority over actor %" PRIu64 ", and must hand it over first",
                actor->source->name[0] ? actor->source->name : "(nameless)", name);
}

bool authority_check_hand_over(const struct sequencer *sequencer, const struct source *source,
                               const struct operation *operation, struct throng_error *error)
{
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    if (!source->name[0] || !is_handle(operation->actor))
        return FAIL(error, THRONG_INVALID, "a hand-over needs a source with a name, and a handle");
    if (!feed_name_is_valid((const char *)operation->bytes, operation->size))
        return FAIL(error, THRONG_INVALID, FEED_NAME_RULE);
    return index == NO_ACTOR || tracked_is_free(&sequencer->actors[index]) ||
           FAIL(error, THRONG_INVALID,
                "a subobject, a level or a map-placed actor cannot be handed over");
}
