#include "sdk/server/simulations/handover.h"

#include "protocol/base/error.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/put.h"

enum {
    MOST_HAND_OVER_BYTES = HAND_OVER_BYTES + MAX_NAME_BYTES,
};

static void set_hold(struct roster_actor *root, enum roster_hold hold)
{
    for (struct roster_actor *at = root; at; at = family_next(root, at))
        if (!(roster_changes(at) & CHANGE_DESTROY))
            at->hold = hold;
}

/* The game's calls ---------------------------------------------------------------------------- */

static bool may_leave(struct throng_server *server, const struct roster_actor *root, const char *to)
{
    if (!to || !feed_name_is_valid(to, strlen(to)))
        return FAIL(&server->error, THRONG_INVALID, FEED_NAME_RULE);
    if (strcmp(to, server->stream.name) == 0)
        return FAIL(&server->error, THRONG_INVALID,
                    "this is simulation %s: hand the actor to another", to);
    return root->kind == ACTOR_PLAIN ||
           FAIL(&server->error, THRONG_INVALID,
                "a map-placed actor stays with the simulation that has its level");
}

static bool leave(struct throng_server *server, struct roster_actor *root, const char *to)
{
    struct handovers *handovers = &server->handovers;
    struct parting *partings =
        array_grow(&server->options.allocator, handovers->partings, &handovers->capacity,
                   handovers->count + 1, sizeof *partings);
    if (!partings)
        return server_lacks_memory(server);
    handovers->partings = partings;
    if (!bonds_poll_family(server, root))
        return false;
    struct parting *parting = &partings[handovers->count++];
    *parting = (struct parting){root->handle, server->consumed.delivered, server->commits + 1,
                                .tenure = *roster_tenure(&server->roster, root)};
    memcpy(parting->to, to, strlen(to));
    set_hold(root, HOLD_LEAVING);
    server->stats.handed_over++;
    return true;
}

enum throng_status throng_server_hand_over(struct throng_server *server, throng_actor actor,
                                           const char *simulation)
{
    if (!server)
        return THRONG_INVALID;
    struct roster_actor *root = server_find_outer(server, actor, "be handed over");
    return server_status(server, root && may_leave(server, root, simulation) &&
                                     leave(server, root, simulation));
}

bool throng_server_has_authority(const struct throng_server *server, throng_actor actor)
{
    const struct roster_actor *found = server ? roster_find_named(&server->roster, actor) : NULL;
    return found && roster_find_living(&server->roster, found->handle);
}

/* Sending ------------------------------------------------------------------------------------- */

/* NULL once it is released, or gone. */
static struct roster_actor *actor_of(const struct roster *roster, const struct parting *parting)
{
    struct roster_actor *actor = roster_find(roster, parting->handle);
    return actor && actor->hold != HOLD_ALIAS && *roster_tenure(roster, actor) == parting->tenure
               ? actor
               : NULL;
}

static bool is_due(const struct throng_server *server, const struct parting *parting)
{
    const struct roster_actor *actor = actor_of(&server->roster, parting);
    return actor && actor->hold == HOLD_LEAVING && actor->guid &&
           parting->commit <= server->commits;
}

static uint8_t *put_hand_over(uint8_t *at, const struct parting *parting)
{
    size_t size = strlen(parting->to);
    at = put_u64(put_u64(put_u8(at, OPERATION_HAND_OVER), parting->handle), parting->last_run);
    return put_bytes(put_u8(at, (uint8_t)size), parting->to, size);
}

size_t handover_bytes(const struct throng_server *server)
{
    return (size_t)server->handovers.count * MOST_HAND_OVER_BYTES;
}

uint8_t *handover_encode(struct throng_server *server, uint8_t *at)
{
    struct handovers *handovers = &server->handovers;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < handovers->count; i++) {
        const struct parting *parting = &handovers->partings[i];
        struct roster_actor *actor = actor_of(&server->roster, parting);
        if (is_due(server, parting)) {
            at = put_hand_over(at, parting);
            set_hold(actor, HOLD_GIVEN);
        }
        if (actor)
            handovers->partings[kept++] = *parting;
    }
    handovers->count = kept;
    return at;
}

bool handover_is_due(const struct throng_server *server)
{
    for (uint32_t i = 0; i < server->handovers.count; i++)
        if (is_due(server, &server->handovers.partings[i]))
            return true;
    return false;
}

/* Restoring ----------------------------------------------------------------------------------- */

static bool state_tenure(const struct roster *roster, const struct roster_actor *actor,
                         struct buffer *out)
{
    uint32_t tenure = *roster_tenure(roster, actor);
    uint8_t *at = buffer_reserve(out, TENURE_BYTES + ALIAS_BYTES);
    if (!at)
        return false;
    if (actor->guid && (tenure || actor->hold == HOLD_GIVEN))
        at = put_u8(put_u32(put_u64(put_u8(at, OPERATION_TENURE), actor->guid), tenure),
                    actor->hold == HOLD_GIVEN);
    if (actor->hold == HOLD_ALIAS)
        at = put_u64(put_operation(at, OPERATION_ALIAS, actor), actor->guid);
    buffer_advance(out, at);
    return true;
}

bool handover_state(struct throng_server *server, struct buffer *first, struct buffer *last)
{
    const struct roster *roster = &server->roster;
    handover_tidy_orders(server);
    for (uint32_t i = 0; i < roster->slot_count; i++)
        if (roster->slots[i].actor && !state_tenure(roster, roster->slots[i].actor, first))
            return false;
    uint8_t *at = buffer_reserve(last, handover_bytes(server));
    for (uint32_t i = 0; at && i < server->handovers.count; i++) {
        const struct roster_actor *actor = actor_of(roster, &server->handovers.partings[i]);
        if (actor && actor->hold == HOLD_GIVEN)
            at = put_hand_over(at, &server->handovers.partings[i]);
    }
    if (at)
        buffer_advance(last, at);
    return at;
}

/* Releasing ----------------------------------------------------------------------------------- */

void handover_release(struct throng_server *server, struct roster_actor *root)
{
    for (struct roster_actor *at = NULL; at != root;) {
        at = family_next(root, root) ?: root;
        server->handovers.has_stray_hidings |= at->was_hidden;
        if (roster_changes(at) & CHANGE_DESTROY)
            roster_remove(&server->roster, at);
        else
            roster_make_alias(&server->roster, at);
    }
}

void handover_tidy_orders(struct throng_server *server)
{
    if (server->handovers.has_stray_hidings)
        orders_forget_moot(&server->orders, &server->roster);
    server->handovers.has_stray_hidings = false;
}
