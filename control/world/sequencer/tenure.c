#include "control/world/sequencer/sequencer.h"
#include "protocol/operation.h"

/* Takes an actor from its source. Kept calls from this number on will follow it. */
static void part(struct sequencer *sequencer, uint32_t index, uint64_t first_call)
{
    struct tracked *actor = sequencer_touch(sequencer, index);
    actor->source->has_parted = true;
    actor->source = NULL;
    actor->handle_index = NO_HANDLE;
    annex_of(sequencer, actor)->first_call_to_move = first_call;
    indices_push(&sequencer->transfers.moved, index);
}

/* It is with one who has its state, and so are the settings that hang on it. */
static void arrive(const struct sequencer *sequencer, uint32_t index, const struct source *holder)
{
    aliases_release(sequencer, sequencer->actors[index].guid);
    settings_pass(sequencer, index, SETTER_IN_TRANSIT, holder);
}

/* Handing over -------------------------------------------------------------------------------- */

void tenure_note_hand_over(struct sequencer *sequencer, const struct source *source,
                           const struct operation *operation)
{
    struct transfers *transfers = &sequencer->transfers;
    uint32_t index = sequencer_find_actor(sequencer, source, operation->actor);
    if (index == NO_ACTOR || !tracked_is_free(&sequencer->actors[index]))
        return;
    MUST_GROW(transfers->handings, transfers->handing_capacity, transfers->handing_count + 1);
    struct handing *handing = &transfers->handings[transfers->handing_count++];
    *handing = (struct handing){
        index, whole_tenure(&sequencer->whole, sequencer->actors[index].guid).is_given,
        .last_run = operation->value};
    memcpy(handing->to, operation->bytes, operation->size);
}

void tenure_transfer(struct sequencer *sequencer, uint32_t index, struct source *to,
                     uint64_t last_run)
{
    struct source *from = sequencer->actors[index].source;
    for (uint32_t at = index; at != NO_ACTOR; at = family_after(sequencer, index, at)) {
        struct tracked *actor = &sequencer->actors[at];
        if (actor->source != from)
            continue;
        if (!tracked_is_in_transit(actor))
            alias_make(from, &from->bindings[actor->handle_index],
                       (struct alias){actor->guid, tracked_tenure(actor), at != index});
        part(sequencer, at, last_run + 1);
        actor->source = to;
        actor->annex->tenure++;
    }
}

uint32_t tenure_find_arrival(const struct sequencer *sequencer, const struct source *source,
                             uint64_t guid, uint32_t tenure)
{
    uint32_t index = map_get(&sequencer->actors_by_guid, guid);
    const struct tracked *actor = index == NO_ACTOR ? NULL : &sequencer->actors[index];
    return actor && actor->source == source && tracked_is_in_transit(actor) &&
                   tracked_tenure(actor) == tenure
               ? index
               : NO_ACTOR;
}

bool tenure_accept(struct sequencer *sequencer, uint32_t index, uint64_t handle)
{
    struct tracked *actor = &sequencer->actors[index];
    struct source *source = actor->source;
    alias_drop(source, actor->guid);
    MUST_GROW(source->bindings, source->binding_capacity, handle_index(handle) + 1);
    if (source->bindings[handle_index(handle)].handle)
        return false;
    actor->handle_index = handle_index(handle);
    source->bindings[actor->handle_index] = (struct binding){handle, index, actor->cls};
    arrive(sequencer, index, source);
    return true;
}

/* Restoring ----------------------------------------------------------------------------------- */

void tenure_state(struct sequencer *sequencer, const struct operation *operation)
{
    struct whole *whole = &sequencer->whole;
    struct stated_tenure stated = {(uint32_t)operation->value, operation->which};
    must(map_put(&whole->tenures_by_guid, operation->actor, whole->tenures.size / sizeof stated));
    must(buffer_append(&whole->tenures, &stated, sizeof stated));
}

static bool outbids(const struct tracked *actor, const struct source *source, uint32_t tenure)
{
    if (!actor->source || actor->destroyed || !tracked_is_free(actor))
        return false;
    return tenure_is_after(tenure, tracked_tenure(actor)) ||
           (tenure == tracked_tenure(actor) && actor->source == source &&
            tracked_is_in_transit(actor));
}

/* To its holder it is gone, unless that was never told of it. */
static void dispossess(struct source *holder, const struct tracked *actor)
{
    if (tracked_is_in_transit(actor) && source_is_past(holder, actor->guid, tracked_tenure(actor)))
        return;
    source_tell_destroyed(holder, tracked_name(actor));
    alias_drop(holder, actor->guid);
    if (!tracked_is_in_transit(actor))
        holder->bindings[actor->handle_index].handle = 0;
}

/* Makes an actor the claimant's own, with the subobjects that it claims. The others end. */
static void seize(struct sequencer *sequencer, const struct source *source, uint32_t index)
{
    struct map *claims = &sequencer->whole.claims;
    struct source *holder = sequencer->actors[index].source;
    for (uint32_t at = index, next; at != NO_ACTOR; at = next) {
        const struct tracked *actor = &sequencer->actors[at];
        uint32_t claim = map_get(claims, actor->guid);
        next = family_after(sequencer, index, at);
        if (actor->source != holder)
            continue;
        if (claim == MAP_NONE) {
            lifetime_end(sequencer, at, source, false);
            continue;
        }
        if (holder != source)
            dispossess(holder, actor);
        else if (!tracked_is_in_transit(actor))
            continue;
        part(sequencer, at, holder != source);
        must(map_put(claims, actor->guid, claim | CLAIM_IS_OWN));
    }
    arrive(sequencer, index, source);
}

uint64_t tenure_claim(struct sequencer *sequencer, struct source *source,
                      const struct operation *spawn, uint64_t guid)
{
    struct stated_tenure stated = whole_tenure(&sequencer->whole, guid);
    struct binding *binding = source_binding(source, spawn->actor);
    uint32_t index = map_get(&sequencer->actors_by_guid, guid);
    const struct tracked *actor = index == NO_ACTOR ? NULL : &sequencer->actors[index];

    if (actor && stated.tenure && outbids(actor, source, stated.tenure)) {
        seize(sequencer, source, index);
    } else if (actor && actor->source && stated.is_given) {
        alias_make(source, binding, (struct alias){guid, stated.tenure, !tracked_is_free(actor)});
        if (!tracked_is_in_transit(actor))
            aliases_release(sequencer, guid);
        return guid;
    }
    guid = claim_spawn(sequencer, source, spawn, guid);
    if (guid && stated.tenure)
        annex_of(sequencer, &sequencer->actors[binding->actor])->tenure = stated.tenure;
    return guid;
}

/* An actor that is not here may be one that another simulation has yet to restore. */
uint64_t tenure_alias(struct sequencer *sequencer, struct source *source,
                      const struct operation *operation)
{
    struct binding *binding = source_binding(source, operation->actor);
    uint64_t guid = operation->value;
    if (!source->claims_count || !guid ||
        (map_get(&sequencer->actors_by_guid, guid) == NO_ACTOR &&
         !inheritance_grant(sequencer, guid)))
        return binding->handle = 0;
    alias_make(source, binding,
               (struct alias){guid, whole_tenure(&sequencer->whole, guid).tenure, true});
    return guid;
}
