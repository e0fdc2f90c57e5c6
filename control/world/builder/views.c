#include "control/world/builder/views.h"

#include <stdlib.h>

void views_destroy(struct views *views)
{
    free(views->clients);
    free(views->free_clients.items);
    free(views->ties);
    map_free(&views->clients_by_id);
}

/* Clients ------------------------------------------------------------------------------------- */

static uint32_t acquire(struct views *views, uint64_t client_id)
{
    uint32_t index = views_find(views, client_id);
    if (index != MAP_NONE)
        return index;
    struct indices *free_clients = &views->free_clients;
    index = free_clients->count ? free_clients->items[--free_clients->count] : views->client_end++;
    assert(index < MAX_CLIENTS);
    MUST_GROW(views->clients, views->client_capacity, index + 1);
    views->clients[index] =
        (struct client){.id = client_id, .since = views->draft->published->frame + 1};
    must(map_put(&views->clients_by_id, client_id, index));
    return index;
}

static void release_if_unused(struct views *views, uint32_t index)
{
    const struct client *client = &views->clients[index];
    if (client->connected || client->has_view || client->owned_count)
        return;
    map_remove(&views->clients_by_id, client->id);
    indices_push(&views->free_clients, index);
}

struct view_ref views_connect(struct views *views, uint64_t client_id)
{
    uint32_t index = acquire(views, client_id);
    views->clients[index].connected = true;
    return views_ref(views, client_id);
}

void views_disconnect(struct views *views, uint64_t client_id)
{
    uint32_t index = views_find(views, client_id);
    views->clients[index].connected = false;
    release_if_unused(views, index);
}

static struct view *edit(struct views *views, uint32_t index)
{
    struct view *view = draft_view(views->draft, index);
    if (!views->clients[index].written)
        *view = (struct view){0};
    views->clients[index].written = true;
    view->version = views->draft->next->frame;
    return view;
}

static struct ties *ties_of(struct views *views, uint32_t actor)
{
    MUST_GROW(views->ties, views->tie_capacity, actor + 1);
    return &views->ties[actor];
}

/* Looking ------------------------------------------------------------------------------------- */

static void stop_watching(struct views *views, uint32_t index, struct view *view)
{
    const struct client *client = &views->clients[index];
    if (view->kind == VIEW_ACTOR) {
        if (client->previous_watcher)
            views->clients[client->previous_watcher - 1].next_watcher = client->next_watcher;
        else
            views->ties[view->target].first_watcher = client->next_watcher;
        if (client->next_watcher)
            views->clients[client->next_watcher - 1].previous_watcher = client->previous_watcher;
    }
    view->kind = VIEW_NONE;
}

void views_set_target(struct views *views, uint64_t client_id, uint32_t actor)
{
    uint32_t index = acquire(views, client_id);
    struct client *client = &views->clients[index];
    struct view *view = edit(views, index);

    stop_watching(views, index, view);
    client->has_view = actor != NO_ACTOR;
    if (client->has_view) {
        struct ties *ties = ties_of(views, actor);
        client->previous_watcher = 0;
        client->next_watcher = ties->first_watcher;
        if (ties->first_watcher)
            views->clients[ties->first_watcher - 1].previous_watcher = index + 1;
        ties->first_watcher = index + 1;
        view->kind = VIEW_ACTOR;
        view->target = actor;
    }
    release_if_unused(views, index);
}

static void look_from(struct views *views, uint32_t index, struct place point)
{
    struct view *view = edit(views, index);
    stop_watching(views, index, view);
    view->kind = VIEW_POINT;
    view->point = point;
}

void views_set_point(struct views *views, uint64_t client_id, struct place point)
{
    uint32_t index = acquire(views, client_id);
    views->clients[index].has_view = true;
    look_from(views, index, point);
}

void views_lose_target(struct views *views, uint32_t actor, struct place last)
{
    while (actor < views->tie_capacity && views->ties[actor].first_watcher) {
        uint32_t index = views->ties[actor].first_watcher - 1;
        look_from(views, index, last);
        views->clients[index].has_view = false;
        release_if_unused(views, index);
    }
}

/* Owning -------------------------------------------------------------------------------------- */

static size_t list_size(uint32_t capacity)
{
    return sizeof(struct actor_list) + capacity * sizeof(uint32_t);
}

static void drop_list(struct draft *draft, struct view *view)
{
    if (view->owned)
        draft_drop(draft, view->owned, list_size(view->owned->capacity), view->owned->made_in);
    view->owned = NULL;
}

/* The draft's own copy of a view's list, with room for one more. */
static struct actor_list *edit_list(struct draft *draft, struct view *view)
{
    const struct actor_list *old = view->owned;
    uint32_t count = old ? old->count : 0, capacity = count + count / 2 + 4;
    if (old && old->made_in == draft->next->frame && count < old->capacity)
        return (struct actor_list *)old;

    struct actor_list *list = heap_alloc(draft->heap, list_size(capacity));
    *list = (struct actor_list){draft->next->frame, count, capacity};
    if (old)
        memcpy(list->actors, old->actors, count * sizeof *list->actors);
    drop_list(draft, view);
    view->owned = list;
    return list;
}

static void own(struct views *views, uint32_t index, uint32_t actor)
{
    struct actor_list *list = edit_list(views->draft, edit(views, index));
    ties_of(views, actor)->owned_at = list->count;
    list->actors[list->count++] = actor;
    views->clients[index].owned_count++;
}

static void disown(struct views *views, uint32_t index, uint32_t actor)
{
    struct view *view = edit(views, index);
    struct actor_list *list = edit_list(views->draft, view);
    uint32_t hole = views->ties[actor].owned_at;
    list->actors[hole] = list->actors[--list->count];
    views->ties[list->actors[hole]].owned_at = hole;
    if (!list->count)
        drop_list(views->draft, view);
    views->clients[index].owned_count--;
    release_if_unused(views, index);
}

void views_change_owner(struct views *views, uint32_t actor, uint64_t from, uint64_t to)
{
    if (from == to)
        return;
    if (from != THRONG_NO_CLIENT)
        disown(views, views_find(views, from), actor);
    if (to != THRONG_NO_CLIENT)
        own(views, acquire(views, to), actor);
}
