#include "control/world/builder/sessions.h"

static size_t session_size(const struct session *session)
{
    return sizeof *session + session->level_count * sizeof *session->levels;
}

/* A client gives each number one name, so it has no more names loaded than there are numbers. */
static void change_level(struct session *session, struct loaded_level level, bool loaded)
{
    uint32_t place = session_search(session, level.key);
    struct loaded_level *at = &session->levels[place];
    size_t rest = (session->level_count - place) * sizeof *at;
    bool found = rest && at->key == level.key;
    session->level_entries++;

    if (loaded && !found && session->level_count < MAX_LOADED_LEVELS) {
        memmove(at + 1, at, rest);
        session->level_count++;
        *at = level;
    } else if (loaded && found) {
        *at = level;
    } else if (found && at->number == level.number) {
        memmove(at, at + 1, rest - sizeof *at);
        session->level_count--;
    }
}

void sessions_apply(struct views *views, enum entry_type type, struct reader *in)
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
        view_session(snapshot_view(views->draft->next, index), connection_id)->admitted)
        return;

    union {
        struct session session;
        uint8_t room[sizeof(struct session) + MAX_LOADED_LEVELS * sizeof level];
    } scratch;
    struct session *session = &scratch.session;
    struct view *view = views_edit(views, index);
    const struct session *old = view_session(view, connection_id);
    memcpy(&scratch, old, session_size(old));
    session->made_in = view->ruled = view->version;
    session->connection_id = connection_id;
    if (type == ENTRY_LEVEL)
        change_level(session, level, loaded);
    else
        session->admitted = true;

    if (view->session)
        draft_drop(views->draft, view->session, session_size(view->session),
                   view->session->made_in);
    view->session = memcpy(heap_alloc(views->draft->heap, session_size(session)), session,
                           session_size(session));
}
