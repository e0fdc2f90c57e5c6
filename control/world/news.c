#include "control/world/news.h"

#include "control/world/clients/loaded_levels.h"
#include "control/world/parts.h"

static void tell_denied(void *context, uint64_t client_id, const char *reason)
{
    const struct source_events *events = &world_listeners(context)->events;
    if (events->denied)
        events->denied(events->context, client_id, reason);
}

static void tell_joined(void *context, const struct member *member)
{
    for (struct source *source = world_listeners(context); source; source = source->next)
        if (source->events.joined)
            source->events.joined(source->events.context, member);
}

static void tell_left(void *context, const struct member *member,
                      enum throng_disconnect_reason reason)
{
    struct world *world = context;
    kept_calls_lose_connection(&world->upstream.kept, member->client_id);
    for (struct source *source = world_listeners(world); source; source = source->next)
        if (source->events.left)
            source->events.left(source->events.context, member, reason);
}

/* That of the actor which the client views from, if it owns that; else of the first that it owns.
 */
static const struct source *player_of(const struct world *world, uint64_t client_id)
{
    const struct snapshot *snapshot = world->builder.draft.published;
    const struct tracked *actors = world->sequencer.actors;
    struct view_ref ref = views_ref(&world->builder.views, client_id);
    const struct view *view = snapshot_view(snapshot, ref.index);
    if (view->version < ref.since || !view->owned)
        return NULL;
    uint32_t target = view->kinds[0] == VIEW_ACTOR ? view->eyes[0].target : NO_ACTOR;
    if (target != NO_ACTOR && actors[target].source &&
        snapshot_actor(snapshot, target)->owner == client_id)
        return actors[target].source;
    for (uint32_t i = 0; i < view->owned->count; i++)
        if (actors[view->owned->actors[i]].source)
            return actors[view->owned->actors[i]].source;
    return NULL;
}

static void tell_input(void *context, uint64_t client_id, uint64_t number, uint64_t lost,
                       const uint8_t *data, size_t size)
{
    const struct source *first = world_listeners(context)->next;
    const struct source *only = first && first->next ? player_of(context, client_id) : NULL;
    for (const struct source *source = only ?: first; source; source = only ? NULL : source->next)
        if (source->events.input)
            source->events.input(source->events.context, client_id, number, lost, data, size);
}

static void tell_ready(void *context, uint64_t client_id, uint32_t space)
{
    for (struct source *source = world_listeners(context); source; source = source->next)
        if (source->events.ready)
            source->events.ready(source->events.context, client_id, space);
}

static void tell_level(void *context, uint64_t client_id, bool loaded, uint64_t hash,
                       const char *name, size_t size)
{
    for (struct source *source = world_listeners(context); source; source = source->next)
        if (source->events.level)
            source->events.level(source->events.context, client_id, loaded, hash, name, size);
}

struct source_events news_of_clients(struct world *world)
{
    return (struct source_events){.joined = tell_joined,
                                  .left = tell_left,
                                  .context = world,
                                  .input = tell_input,
                                  .ready = tell_ready,
                                  .level = tell_level,
                                  .denied = tell_denied};
}

void news_of_adoption(struct world *world)
{
    uint64_t world_id = world->sequencer.world_id;
    admission_tell_shards(&world->admission, (struct mail){MAIL_WORLD, .world_id = world_id});
    for (struct source *source = world_listeners(world); source; source = source->next)
        if (source->events.adopted)
            source->events.adopted(source->events.context, world_id);
}

static bool is_ready(const struct world *world, const struct member *member)
{
    struct view_ref ref = views_ref(&world->builder.views, member->client_id);
    const struct view *view = snapshot_view(world->builder.draft.published, ref.index);
    return member->has_been_ready &&
           member->ready_space == (view->version < ref.since ? 0 : view->space);
}

void world_watch(struct world *world, const struct source_events *events)
{
    world->watcher.events = *events;
}

void world_tell_of_clients(const struct world *world, const struct source_events *events)
{
    const struct member *members = world->admission.roll.members;
    uint32_t count = world->admission.roll.count;
    for (uint32_t i = 0; events->joined && i < count; i++)
        events->joined(events->context, &members[i]);
    for (uint32_t i = 0; events->level && i < count; i++)
        loaded_levels_tell(&members[i], events);
    for (uint32_t i = 0; events->ready && i < count; i++)
        if (is_ready(world, &members[i]))
            events->ready(events->context, members[i].client_id, members[i].ready_space);
}
