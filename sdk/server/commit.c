/* Commits: held at once, and encoded as soon as the feed has room. */
#include "protocol/base/error.h"
#include "sdk/server/core.h"
#include "sdk/server/initial.h"
#include "sdk/server/operation.h"

enum {
    /* More would only add delay: the appliance is behind, and a merged commit is less work. */
    MAX_UNANSWERED_COMMITS = 4
};

/* Encoding ------------------------------------------------------------------------------------ */

static uint8_t *put_spawn(uint8_t *at, const struct roster_actor *actor)
{
    at = put_u16(put_operation(at, OPERATION_SPAWN, actor), actor->class_number);
    return put_u64(at, actor->edits[STAGE_HELD].owner);
}

/* A link may name an actor that came and went unsent. To the appliance that is none. */
static uint8_t *put_traits(uint8_t *at, const struct roster_actor *actor)
{
    struct roster_traits *traits = actor->traits;
    FOR_EACH_BIT (trait, traits->dirty[STAGE_HELD]) {
        at = put_u8(put_operation(at, OPERATION_SET_TRAIT, actor), (uint8_t)trait);
        at = put_u64(at, traits->values[STAGE_HELD][trait]);
    }
    traits->dirty[STAGE_HELD] = 0;
    return at;
}

/* What is rarer than a write. */
static uint8_t *put_extras(uint8_t *at, const struct roster_actor *actor)
{
    const struct roster_edit *edit = &actor->edits[STAGE_HELD];
    if ((edit->changes & (CHANGE_OWNER | CHANGE_SPAWN)) == CHANGE_OWNER)
        at = put_u64(put_operation(at, OPERATION_SET_OWNER, actor), edit->owner);
    if (edit->changes & CHANGE_TRAITS)
        at = put_traits(at, actor);
    if (edit->changes & CHANGE_SLEEP)
        at = put_operation(at, OPERATION_SLEEP, actor);
    else if (edit->changes & CHANGE_FORCE)
        at = put_operation(at, OPERATION_FORCE_UPDATE, actor);
    return at;
}

/* Spawns go first and destroys last, so that every handle in between names an actor. */
static uint8_t *put_held(uint8_t *at, struct throng_server *server)
{
    struct roster *roster = &server->roster;
    struct roster_list *held = &roster->changed[STAGE_HELD];
    struct roster_actor **actors = held->actors;
    uint32_t count = held->count;

    for (uint32_t i = 0; i < count; i++)
        if (actors[i]->edits[STAGE_HELD].changes & CHANGE_SPAWN)
            at = put_spawn(at, actors[i]);

    held->count = 0;
    held->most_bytes = 0;
    uint32_t doomed = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct roster_edit *edit = &actors[i]->edits[STAGE_HELD];
        if (UNLIKELY(actors[i]->initial))
            at = initial_encode(actors[i], at);
        if (edit->changes & CHANGE_WRITE)
            at = put_write(at, actors[i], roster_state(actors[i], STAGE_HELD), edit->dirty);
        if (UNLIKELY(edit->changes & (CHANGE_OWNER | CHANGE_TRAITS | CHANGE_FORCE)))
            at = put_extras(at, actors[i]);
        if (edit->changes & CHANGE_DESTROY)
            actors[doomed++] = actors[i];
        edit->changes = 0;
    }

    at = calls_encode(&server->calls, at);
    at = orders_encode(&server->orders, at);
    for (uint32_t i = 0; i < doomed; i++) {
        at = put_operation(at, OPERATION_DESTROY, actors[i]);
        roster_remove(roster, actors[i]);
    }
    return at;
}

static void queue_held(struct throng_server *server)
{
    struct buffer *out = &server->output.buffer;
    uint8_t *start = out->data + out->size;
    uint8_t *end = put_held(start + FEED_HEADER_BYTES, server);
    assert((size_t)(end - start) <= server->held_commit_bytes);
    put_feed_header(start, FEED_COMMIT, (size_t)(end - start) - FEED_HEADER_BYTES);
    buffer_advance(out, end);

    server->held_commit_bytes = 0;
    server->unsent_commit_bytes = byte_queue_size(&server->output);
    server->stats.commits_sent++;
}

void server_release_commit(struct throng_server *server)
{
    uint64_t unanswered = server->stats.commits_sent - server->stats.commits_applied;
    if (server->held_commit_bytes && !server->unsent_commit_bytes &&
        unanswered < MAX_UNANSWERED_COMMITS)
        queue_held(server);
}

/* Measuring ----------------------------------------------------------------------------------- */

/* What the actor's operations will take, once its draft is held. */
static size_t bytes_of_actor(struct roster_actor *actor)
{
    if (roster_is_fleeting(actor))
        return 0;
    uint32_t changes = roster_changes(actor);
    size_t size = changes & CHANGE_SPAWN   ? SPAWN_BYTES
                  : changes & CHANGE_OWNER ? SET_OWNER_BYTES
                                           : 0;
    size += initial_bytes(actor);
    size += changes & CHANGE_WRITE ? WRITE_BYTES : 0;
    size += changes & CHANGE_DESTROY ? DESTROY_BYTES : 0;
    size += changes & CHANGE_FORCE ? FORCE_BYTES : 0;
    if (changes & CHANGE_TRAITS) {
        const uint64_t *dirty = actor->traits->dirty;
        size += (size_t)SET_TRAIT_BYTES * count_bits(dirty[STAGE_DRAFT] | dirty[STAGE_HELD]);
    }

    const uint8_t *state = roster_state(actor, STAGE_DRAFT);
    const struct roster_edit *edits = actor->edits;
    for (size_t word = 0; word < DIRTY_WORDS; word++) {
        FOR_EACH_BIT (bit, edits[STAGE_DRAFT].dirty[word] | edits[STAGE_HELD].dirty[word]) {
            const struct property *property = &actor->cls->properties[word * 64 + bit];
            size += 1 + property_size(property, state + property->offset);
        }
    }
    return size;
}

/* The size of the next commit's message: a quick bound, or exact where that passes the limit. */
static size_t bytes_of_commit(const struct throng_server *server)
{
    const struct roster_list *drafts = &server->roster.changed[STAGE_DRAFT];
    const struct roster_list *held = &server->roster.changed[STAGE_HELD];
    size_t size = 1 + orders_bytes(&server->orders) + server->calls.operations.size;
    if (size + drafts->most_bytes + held->most_bytes <= MAX_FEED_MESSAGE_BYTES)
        return size + drafts->most_bytes + held->most_bytes;

    for (uint32_t i = 0; i < drafts->count; i++)
        size += bytes_of_actor(drafts->actors[i]);
    for (uint32_t i = 0; i < held->count; i++)
        if (!held->actors[i]->edits[STAGE_DRAFT].changes)
            size += bytes_of_actor(held->actors[i]);
    return size;
}

/* Committing ---------------------------------------------------------------------------------- */

/* A call must not merge with a later change of who would get it, so its commit is queued whole. */
static bool keep_calls_apart(struct throng_server *server)
{
    if (!server->calls.held_count || !server->audience_changed)
        return true;
    if (byte_queue_size(&server->output) > MAX_FEED_MESSAGE_BYTES)
        return FAIL(&server->error, THRONG_LIMIT,
                    "more than %d bytes of commits with calls wait for the feed",
                    MAX_FEED_MESSAGE_BYTES);
    queue_held(server);
    return true;
}

/* All that can fail comes first, so that releasing a commit later cannot. */
static bool hold_commit(struct throng_server *server)
{
    if (!keep_calls_apart(server))
        return false;
    size_t size = bytes_of_commit(server);
    if (size > MAX_FEED_MESSAGE_BYTES)
        return FAIL(&server->error, THRONG_LIMIT,
                    "a commit has at most %d bytes, and this%s has %zu", MAX_FEED_MESSAGE_BYTES,
                    server->held_commit_bytes ? ", with those that wait for the feed," : "", size);
    if (!buffer_reserve(&server->output.buffer, FEED_HEADER_BYTES + size))
        return FAIL(&server->error, THRONG_NO_MEMORY, "out of memory");

    server->held_commit_bytes = FEED_HEADER_BYTES + size;
    roster_hold(&server->roster);
    calls_hold(&server->calls);
    server->audience_changed = false;
    orders_hold(&server->orders, &server->roster);
    return true;
}

static void send_output(struct throng_server *server)
{
    if (server->transport)
        server->transport->send(server);
}

enum throng_status throng_server_commit(struct throng_server *server)
{
    if (!server_is_working(server))
        return server->error.status;
    bool held = hold_commit(server);
    server_release_commit(server);
    send_output(server);
    server->stats.commits_merged += held && server->held_commit_bytes;
    return server_status(server, held);
}
