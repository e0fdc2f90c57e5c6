#include "control/world/builder/views.h"

#include <stdlib.h>

#include "control/world/builder/lists.h"

void views_destroy(struct views *views)
{
    free(views->clients);
    free(views->free_clients.items);
    free(views->reviews.items);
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

/* The rest of the frame may give the client another reason to be remembered. */
static void review_later(struct views *views, uint32_t index)
{
    if (!views->clients[index].under_review)
        indices_push(&views->reviews, index);
    views->clients[index].under_review = true;
}

static void note_strays(const struct views *views, const struct client *client, unsigned viewers)
{
    if (views->strays && viewers)
        must(buffer_append(views->strays, &(struct strays){client->id, viewers},
                           sizeof(struct strays)));
}

void views_release_unused(struct views *views)
{
    while (views->reviews.count) {
        uint32_t index = views->reviews.items[--views->reviews.count];
        struct client *client = &views->clients[index];
        client->under_review = false;
        if (client->connection_id || client->viewers || client->has_traits || client->owned_count)
            continue;
        note_strays(views, client, client->strays);
        map_remove(&views->clients_by_id, client->id);
        memset(client->setters, 0, sizeof client->setters);
        indices_push(&views->free_clients, index);
    }
}

void views_connect(struct views *views, uint64_t client_id, uint64_t connection_id, bool is_remote)
{
    uint32_t index = acquire(views, client_id);
    views->clients[index].connection_id = connection_id;
    views->clients[index].is_remote = is_remote;
}

void views_disconnect(struct views *views, uint64_t client_id)
{
    uint32_t index = views_find(views, client_id);
    views->clients[index].connection_id = 0;
    review_later(views, index);
    views_release_unused(views);
}

struct view *views_edit(struct views *views, uint32_t index)
{
    struct view *view = draft_view(views->draft, index);
    if (!views->clients[index].written)
        *view = (struct view){.connection = view->connection}; /* until another takes its place */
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

static uint32_t client_of(uint32_t watcher)
{
    return (watcher - 1) / THRONG_MAX_VIEWERS;
}

static struct watcher *watcher_at(const struct views *views, uint32_t watcher)
{
    return &views->clients[client_of(watcher)].watchers[(watcher - 1) % THRONG_MAX_VIEWERS];
}

static uint32_t first_watcher(const struct views *views, uint32_t actor)
{
    return actor < views->tie_capacity ? views->ties[actor].first_watcher : 0;
}

static void unlink_watcher(struct views *views, struct watcher watcher, uint32_t target)
{
    *(watcher.previous ? &watcher_at(views, watcher.previous)->next
                       : &views->ties[target].first_watcher) = watcher.next;
    if (watcher.next)
        watcher_at(views, watcher.next)->previous = watcher.previous;
}

static void link_watcher(struct views *views, uint32_t watcher, uint32_t target)
{
    struct ties *ties = ties_of(views, target);
    *watcher_at(views, watcher) = (struct watcher){.next = ties->first_watcher};
    if (ties->first_watcher)
        watcher_at(views, ties->first_watcher)->previous = watcher;
    ties->first_watcher = watcher;
}

/* `keeps`: whether this view is reason enough to remember the client. */
static void look(struct views *views, uint32_t index, unsigned viewer, enum view_kind kind,
                 union eye eye, bool keeps)
{
    struct client *client = &views->clients[index];
    struct view *view = views_edit(views, index);
    if (view->kinds[viewer] == VIEW_ACTOR)
        unlink_watcher(views, client->watchers[viewer], view->eyes[viewer].target);
    if (kind == VIEW_ACTOR)
        link_watcher(views, index * THRONG_MAX_VIEWERS + viewer + 1, eye.target);

    if (kind != VIEW_POINT || view->kinds[viewer] != VIEW_POINT)
        view->ruled = view->version;
    view->kinds[viewer] = (uint8_t)kind;
    view->eyes[viewer] = eye;
    client->viewers = (uint8_t)((client->viewers & ~(1U << viewer)) | (unsigned)keeps << viewer);
    unsigned strays = (unsigned)(kind == VIEW_POINT && !keeps) << viewer;
    client->strays = (uint8_t)((client->strays & ~(1U << viewer)) | strays);
    note_strays(views, client, strays);
    review_later(views, index);
}

void views_set_target(struct views *views, uint64_t client_id, unsigned viewer, uint32_t actor)
{
    look(views, acquire(views, client_id), viewer, actor == NO_ACTOR ? VIEW_NONE : VIEW_ACTOR,
         (union eye){.target = actor}, actor != NO_ACTOR);
}

void views_set_point(struct views *views, uint64_t client_id, unsigned viewer, struct place point)
{
    look(views, acquire(views, client_id), viewer, VIEW_POINT, (union eye){.point = point}, true);
}

void views_lose_target(struct views *views, uint32_t actor, struct place last)
{
    for (uint32_t watcher; (watcher = first_watcher(views, actor));)
        look(views, client_of(watcher), (watcher - 1) % THRONG_MAX_VIEWERS, VIEW_POINT,
             (union eye){.point = last}, false);
}

void views_alert(struct views *views, uint64_t client_id)
{
    if (client_id != THRONG_NO_CLIENT)
        views_edit(views, views_find(views, client_id));
}

void views_alert_watchers(struct views *views, uint32_t actor)
{
    for (uint32_t watcher = first_watcher(views, actor); watcher;
         watcher = watcher_at(views, watcher)->next)
        views_edit(views, client_of(watcher));
}

bool views_next_viewing(const struct views *views, uint32_t actor, struct viewing *at)
{
    uint32_t next =
        at->client ? at->client->watchers[at->viewer].next : first_watcher(views, actor);
    if (next)
        *at = (struct viewing){&views->clients[client_of(next)], (next - 1) % THRONG_MAX_VIEWERS};
    return next;
}

/* Traits and owning --------------------------------------------------------------------------- */

void views_set_trait(struct views *views, uint64_t client_id, enum throng_client_trait trait,
                     uint64_t value)
{
    uint32_t index = acquire(views, client_id);
    struct view *view = views_edit(views, index);
    if (trait == THRONG_CLIENT_TRAIT_SPACE)
        view->space = (uint32_t)value;
    else if (trait == THRONG_CLIENT_TRAIT_GROUPS)
        view->groups = value;
    else
        view->rate_bytes_per_s = (uint32_t)value;
    if (trait != THRONG_CLIENT_TRAIT_RATE) {
        view->ruled = view->version;
        views->draft->next->has_traits = true;
    }
    views->clients[index].has_traits = view->space || view->groups || view->rate_bytes_per_s;
    review_later(views, index);
}

static void own(struct views *views, uint32_t index, uint32_t actor)
{
    ties_of(views, actor)->owned_at =
        list_add(views->draft, &views_edit(views, index)->owned, actor);
    views->clients[index].owned_count++;
}

static void disown(struct views *views, uint32_t index, uint32_t actor)
{
    uint32_t hole = views->ties[actor].owned_at;
    views->ties[list_remove(views->draft, &views_edit(views, index)->owned, hole)].owned_at = hole;
    views->clients[index].owned_count--;
    review_later(views, index);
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
