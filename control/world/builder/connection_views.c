#include "control/world/builder/connection_views.h"

static size_t connection_view_size(const struct connection_view *own)
{
    return sizeof *own + own->level_count * sizeof *own->levels;
}

/* A client gives each number one name, so it has no more names loaded than there are numbers. */
static void change_level(struct connection_view *own, struct loaded_level level, bool loaded)
{
    uint32_t place = connection_view_search(own, level.key);
    struct loaded_level *at = &own->levels[place];
    size_t rest = (own->level_count - place) * sizeof *at;
    bool found = rest && at->key == level.key;
    own->level_entries++;

    if (loaded && !found && own->level_count < MAX_LOADED_LEVELS) {
        memmove(at + 1, at, rest);
        own->level_count++;
        *at = level;
    } else if (loaded && found) {
        *at = level;
    } else if (found && at->number == level.number) {
        memmove(at, at + 1, rest - sizeof *at);
        own->level_count--;
    }
}

void connection_views_apply(struct views *views, enum entry_type type, struct reader *in)
{
    uint64_t client_id = read_u64(in), connection_id = read_u64(in);
    struct loaded_level level = {0};
    bool loaded = false;
    if (type == ENTRY_LEVEL) {
        loaded = read_u8(in);
        level.number = read_u16(in);
        level.key = read_u64(in);
        level.hash = read_u64(in);
    }
    if (views_connection(views, client_id) != connection_id)
        return;
    /* Each portrait admits an edge's clients anew, and an edit has their channels judged again. */
    uint32_t index = views_find(views, client_id);
    if (type == ENTRY_ADMIT && views->clients[index].written &&
        view_of_connection(snapshot_view(views->draft->next, index), connection_id)->admitted)
        return;

    union {
        struct connection_view own;
        uint8_t room[sizeof(struct connection_view) + MAX_LOADED_LEVELS * sizeof level];
    } scratch;
    struct connection_view *own = &scratch.own;
    struct view *view = views_edit(views, index);
    const struct connection_view *old = view_of_connection(view, connection_id);
    memcpy(&scratch, old, connection_view_size(old));
    own->made_in = view->ruled = view->version;
    own->connection_id = connection_id;
    if (type == ENTRY_LEVEL)
        change_level(own, level, loaded);
    else
        own->admitted = true;

    if (view->connection)
        draft_drop(views->draft, view->connection, connection_view_size(view->connection),
                   view->connection->made_in);
    view->connection = memcpy(heap_alloc(views->draft->heap, connection_view_size(own)), own,
                              connection_view_size(own));
}
