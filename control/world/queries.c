#include "control/world/queries.h"

#include "control/world/parts.h"

struct world_status world_status(const struct world *world)
{
    uint32_t sources = 0;
    for (const struct source *source = world->watcher.next; source; source = source->next)
        sources += !source->is_away;
    return (struct world_status){
        .sources = sources,
        .committed_us = world->committed_us,
        .world_id = world->builder.draft.published->world_id,
        .frame = world->sequencer.frame_number,
        .classes = world->sequencer.class_count,
        .actors = world->sequencer.actor_count,
        .connections = world->admission.door.count,
        .commits = world->commits,
        .commits_refused = world->commits_refused,
        .joins = world->admission.joins,
        .joins_denied = world->admission.joins_denied,
        .calls_out = world->builder.draft.published->call_end,
        .calls_in = world->upstream.handed_on,
        .calls_not_owned = world->upstream.not_owned,
        .calls_malformed = world->upstream.malformed,
        .calls_unheard = world->upstream.unheard,
        .calls_kept = world->upstream.kept.count,
        .kept_bytes = world->upstream.kept.bytes,
        .connections_paused = world->upstream.kept.paused_count,
        .resumes = world->resumes,
        .restores = world->restores,
        .retired_bytes = world->heap.retired_bytes,
    };
}

bool world_find_actor(const struct world *world, uint64_t guid, struct actor_info *info)
{
    uint32_t index = map_get(&world->sequencer.actors_by_guid, guid);
    if (index == MAP_NONE)
        return false;
    const struct tracked *actor = &world->sequencer.actors[index];
    *info = (struct actor_info){
        world_class_at(world, actor->cls),
        actor->owner,
        actor->state,
        standings_link_guid(&world->builder.standings, index, THRONG_TRAIT_OWNER_ACTOR),
        standings_link_guid(&world->builder.standings, index, THRONG_TRAIT_PARENT),
        .bulk = actor->annex ? actor->annex->bulk : NULL};
    if (tracked_is_subobject(actor))
        info->outer = info->owner_actor;
    info->placed = actor->annex && actor->annex->placement;
    info->simulation = actor->source && actor->source->name[0] ? actor->source->name : NULL;
    info->in_transit = info->simulation && tracked_is_in_transit(actor);
    return true;
}

uint64_t world_actor_trait(const struct world *world, uint32_t index, enum throng_trait trait)
{
    const struct standings *standings = &world->builder.standings;
    if (actor_traits[trait].kind == THRONG_KIND_ACTOR)
        return standings_link_guid(standings, index, trait);
    return standings->by_actor[index] ? standings->by_actor[index]->traits[trait] : 0;
}

uint32_t world_class_actors(const struct world *world, uint32_t index)
{
    return world->sequencer.classes[index].actor_count;
}

uint64_t world_find_level(const struct world *world, uint64_t key, uint32_t space)
{
    for (uint32_t index = 0; index < world->sequencer.actor_end; index++) {
        const struct annex *annex = world->sequencer.actors[index].annex;
        if (!annex || annex->level_key != key || annex->placement)
            continue;
        const struct actor *actor = snapshot_actor(world->builder.draft.published, index);
        if ((actor->rules ? actor->rules->space : 0) == space)
            return actor->guid;
    }
    return 0;
}

uint32_t world_actor_index(const struct world *world, uint64_t guid)
{
    uint32_t index = map_get(&world->sequencer.actors_by_guid, guid);
    return index == MAP_NONE ? NO_ACTOR : index;
}

uint64_t world_connection(const struct world *world, uint64_t client_id)
{
    const struct member *member = roll_find(&world->admission.roll, client_id);
    return member && !world_client_appliance(world, client_id) ? member->connection_id : 0;
}

const char *world_client_appliance(const struct world *world, uint64_t client_id)
{
    const struct member *member = roll_find(&world->admission.roll, client_id);
    return member ? roll_arrival(&world->admission.roll, member)->door->name : NULL;
}

bool world_is_connected(const struct world *world, uint64_t client_id)
{
    return roll_find(&world->admission.roll, client_id);
}

struct explanation world_explain(const struct world *world, uint64_t client_id, uint64_t guid)
{
    return relevancy_explain(
        world->builder.draft.published,
        (struct question){
            .client_id = client_id,
            .connection_id = views_connection(&world->builder.views, client_id),
            .view = views_ref(&world->builder.views, client_id),
            .actor = map_get(&world->sequencer.actors_by_guid, guid),
            .await_admission = world->config.model.await_admission,
        });
}

bool world_is_gathering(const struct world *world)
{
    return world->admission.roll.is_gathering;
}
