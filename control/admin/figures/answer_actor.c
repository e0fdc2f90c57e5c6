/* All about one actor. */
#include "control/admin/figures/actors.h"
#include "control/admin/figures/figure.h"

enum {
    MOST_HIDDEN_FROM = 256 /* client ids that are shown */
};

static json_t *trait_to_json(const struct trait *trait, uint64_t bits)
{
    if (trait->kind == THRONG_KIND_BOOL)
        return json_true();
    return trait->kind == THRONG_KIND_REAL ? exact_real(trait_real(bits)) : exact_uint(bits);
}

/* Those that are set. A subobject's others are only how the world ties it to its actor. */
static json_t *traits_of(const struct world *world, uint32_t index, bool is_subobject)
{
    json_t *traits = json_object();
    for (enum throng_trait trait = 0; trait < (int)TRAIT_COUNT; trait++) {
        uint64_t bits = world_actor_trait(world, index, trait);
        if (bits && (!is_subobject || trait == THRONG_TRAIT_CUSTOM))
            put(traits, actor_traits[trait].name, trait_to_json(&actor_traits[trait], bits));
    }
    return traits;
}

static void put_hidden_from(json_t *object, const struct rules *rules)
{
    if (!rules || !rules->hidden_from_count)
        return;
    json_t *ids = json_array();
    for (uint32_t i = 0; i < min_u64(rules->hidden_from_count, MOST_HIDDEN_FROM); i++)
        json_array_append_new(ids, exact_uint(rules->hidden_from[i]));
    put(object, "hidden_from", ids);
    if (rules->hidden_from_count > MOST_HIDDEN_FROM)
        put_count(object, "hidden_from_more", rules->hidden_from_count - MOST_HIDDEN_FROM);
}

json_t *answer_actor_show(struct appliance *appliance, const struct request *request,
                          struct throng_error *error)
{
    const struct world *world = appliance->world;
    struct actor_info info;
    if (!answer_find_actor(world, request->guid, &info, error))
        return NULL;
    uint32_t index = world_actor_index(world, request->guid);
    const struct entry *entry = snapshot_entry(world_snapshot(world), index);

    json_t *actor = actor_outline(entry);
    if (entry->actor->owner != info.owner)
        put(actor, "owner_is_inherited", json_true());
    if (info.simulation)
        put(actor, "simulation", json_string(info.simulation));
    if (info.in_transit)
        put(actor, "in_transit", json_true());
    if (info.outer)
        put_count(actor, "outer", info.outer);
    put(actor, "map_placed", json_boolean(info.placed));
    put(actor, "resting", json_boolean(entry->rests));
    put(actor, "traits", traits_of(world, index, info.outer));
    put_hidden_from(actor, entry->actor->rules);
    actor_put_values(actor, world, &info);
    return actor;
}
