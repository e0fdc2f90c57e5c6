#include <stdlib.h>

#include "control/world/sequencer/sequencer.h"
#include "protocol/base/error.h"
#include "protocol/operation.h"

bool whole_check(struct sequencer *sequencer, struct source *source,
                 const struct operation *operation, struct throng_error *error)
{
    if (operation->value >> CLAIM_BITS)
        return FAIL(error, THRONG_INVALID, "the highest NetGUID must be below 2^%d", CLAIM_BITS);
    bool may_adopt = sequencer_is_blank(sequencer);
    sequencer->whole = (struct whole){
        .is_stated = true,
        .claims_count =
            operation->world_id == sequencer->world_id || (operation->world_id && may_adopt),
        .world_id = operation->world_id,
        .highest_guid = operation->value,
        .former = source->bindings,
        .former_capacity = source->binding_capacity,
    };
    source->bindings = NULL;
    source->binding_capacity = 0;
    return true;
}

static void forget(struct whole *whole)
{
    map_free(&whole->claims);
    map_free(&whole->rules_stated);
    buffer_free(&whole->restated);
    buffer_free(&whole->tenures);
    map_free(&whole->tenures_by_guid);
    *whole = (struct whole){0};
}

void whole_refuse(struct sequencer *sequencer, struct source *source)
{
    struct whole *whole = &sequencer->whole;
    if (whole->is_stated) {
        free(source->bindings);
        source->bindings = whole->former;
        source->binding_capacity = whole->former_capacity;
    }
    forget(whole);
}

bool whole_clear_away(struct sequencer *sequencer, struct source *source)
{
    struct whole *whole = &sequencer->whole;
    uint32_t staying = 0, going = 0;
    map_free(&source->aliases_by_guid);
    for (uint32_t i = 0; i < whole->former_capacity; i++) {
        if (!whole->former[i].handle || whole->former[i].cls == ALIAS_CLASS)
            continue;
        struct tracked *actor = &sequencer->actors[whole->former[i].actor];
        uint32_t cls = map_get(&whole->claims, actor->guid);
        actor->source = NULL;
        if (cls == MAP_NONE) {
            lifetime_end(sequencer, whole->former[i].actor, source, false);
            going++;
        } else {
            must(map_put(&whole->claims, actor->guid, cls | CLAIM_IS_OWN));
            staying++;
        }
    }
    return going && sequencer->actor_count + sequencer->spawned_count - staying >
                        sequencer->config->capacity.actors;
}

static void adopt(struct sequencer *sequencer, const struct whole *whole)
{
    sequencer->world_id = whole->world_id;
    inheritance_begin(sequencer, whole->highest_guid);
    struct buffer *late = &sequencer->late_entries;
    buffer_advance(late, put_u64(put_u8(entry_begin(late), ENTRY_WORLD), whole->world_id));
}

void whole_begin(struct sequencer *sequencer, struct source *source)
{
    const struct whole *whole = &sequencer->whole;
    source->owes_whole = false;
    source->claims_count = whole->claims_count;
    if (whole->claims_count && whole->world_id != sequencer->world_id)
        adopt(sequencer, whole);
}

void whole_finish(struct sequencer *sequencer, const struct source *source)
{
    struct whole *whole = &sequencer->whole;
    for (size_t at = 0; at < whole->restated.size; at += sizeof(struct restated)) {
        const struct restated *restated = (const struct restated *)(whole->restated.data + at);
        struct tracked *actor = &sequencer->actors[restated->actor];
        if (restated->items)
            cells_reconcile(actor, sequencer_layout(sequencer, actor), restated->items);
        actor->owner_changed = actor->owner != restated->owner;
        rules_take_back_actor(sequencer, restated->actor);
    }
    if (whole->is_stated)
        rules_take_back_clients(sequencer, source);
    free(whole->former);
    forget(whole);
}
