#include "sdk/server/commit/statement.h"

#include "sdk/server/commit/encode.h"
#include "sdk/server/state/bulk.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/initial.h"
#include "sdk/server/state/put.h"

/* The actor of that slot, if its spawn was sent. */
static struct roster_actor *sent_actor(const struct roster *roster, uint32_t index)
{
    struct roster_actor *actor = roster->slots[index].actor;
    return actor && actor->hold != HOLD_ALIAS && !(roster_changes(actor) & CHANGE_SPAWN) ? actor
                                                                                         : NULL;
}

/* One whose spawn was never answered has no NetGUID to claim. */
static bool state_spawns(struct buffer *out, const struct roster *roster, enum actor_kind kind)
{
    for (uint32_t i = 0; i < roster->slot_count; i++) {
        const struct roster_actor *actor = sent_actor(roster, i);
        if (!actor || actor->kind != kind)
            continue;
        uint8_t *at = buffer_reserve(out, CLAIM_BYTES + LEVEL_BYTES);
        if (!at)
            return false;
        if (actor->guid)
            at = put_u64(put_u8(at, OPERATION_CLAIM), actor->guid);
        buffer_advance(out, encode_one_spawn(at, actor));
    }
    return true;
}

static uint8_t *put_values(uint8_t *at, struct roster_actor *actor)
{
    const struct throng_class *cls = actor->cls;
    const uint8_t *state = roster_state(actor, STAGE_HELD);
    const uint8_t *initial = actor->initial ? actor->initial->state : cls->defaults;
    uint64_t chosen[DIRTY_WORDS] = {0};
    for (uint32_t i = 0; i < cls->property_count; i++) {
        const struct property *property = &cls->properties[i];
        size_t offset = property->offset;
        if (!property->bulk && (!property_equal(property, state + offset, cls->defaults + offset) ||
                                !property_equal(property, state + offset, initial + offset)))
            chosen[i / 64] |= bit_at(i % 64);
    }
    return put_write(at, actor, state, chosen);
}

static uint8_t *put_rules(uint8_t *at, const struct roster_actor *actor)
{
    uint64_t owner = actor->edits[STAGE_HELD].owner;
    if (actor->kind == ACTOR_PLACED && owner != THRONG_NO_CLIENT)
        at = put_u64(put_operation(at, OPERATION_SET_OWNER, actor), owner);
    for (unsigned trait = 0; actor->traits && trait < TRAIT_COUNT; trait++)
        if (actor->traits->values[STAGE_HELD][trait])
            at = put_held_trait(at, actor, trait);
    return at;
}

static bool state_actor(struct buffer *out, struct roster_actor *actor, const struct marks *marks)
{
    size_t most_bytes = initial_statement_bytes(actor) + WRITE_BYTES + actor->cls->property_count +
                        actor->cls->state_size + bulk_held_bytes(actor, false) + SET_OWNER_BYTES +
                        (size_t)TRAIT_COUNT * SET_TRAIT_BYTES + MOST_MARK_BYTES;
    uint8_t *at = buffer_reserve(out, most_bytes);
    if (!at)
        return false;
    if (actor->kind != ACTOR_LEVEL)
        at = bulk_put_held(put_values(initial_state(at, actor), actor), actor, false);
    at = marks_put(marks, handle_index(actor->handle), actor->handle, actor->handle, at);
    buffer_advance(out, put_rules(at, actor));
    return true;
}

/* A placement without an actor has been destroyed, so that needs no record of its own. */
static bool state_razed(struct buffer *out, const struct roster_actor *level)
{
    const struct roster_family *family = level->family;
    bool *stands = allocate_zeroed(out->allocator, family->placement_count);
    uint8_t *at = stands ? buffer_reserve(out, (size_t)family->placement_count * RAZE_BYTES) : NULL;
    if (at) {
        for (const struct roster_actor *it = family->first_member; it; it = it->family->next)
            stands[it->family->placement] = true;
        for (uint32_t i = 0; i < family->placement_count; i++)
            if (!stands[i])
                at = put_u32(put_operation(at, OPERATION_RAZE, level), i);
        buffer_advance(out, at);
    }
    deallocate(out->allocator, stands);
    return at;
}

/* An abandoned commit may have had one. The client's space is among the orders, which follow. */
static bool state_admissions(struct buffer *out, const struct throng_server *server)
{
    const struct members *members = &server->members;
    uint8_t *at = buffer_reserve(out, (size_t)members->count * ADMIT_BYTES);
    if (!at)
        return false;
    for (uint32_t i = 0; i < members->count; i++) {
        const struct known_member *member = &members->items[i];
        if (member->admitted_in && member->admitted_in <= server->commits)
            at = put_u32(put_for_member(at, OPERATION_ADMIT, member), 0);
    }
    buffer_advance(out, at);
    return true;
}

static bool state_dismissals(struct buffer *out, const struct throng_server *server)
{
    for (uint32_t i = 0; i < server->members.count; i++) {
        const struct known_member *member = &server->members.items[i];
        if (member->dismissed_in && member->dismissed_in <= server->commits &&
            !member_refuse(member, PLAIN_REFUSAL, out))
            return false;
    }
    return true;
}

bool statement_make(struct statement *statement, struct throng_server *server)
{
    const struct roster *roster = &server->roster;
    *statement = (struct statement){.spawns.allocator = roster->allocator,
                                    .rest.allocator = roster->allocator,
                                    .dismissals.allocator = roster->allocator};
    if (!handover_state(server, &statement->spawns, &statement->dismissals))
        return false;
    for (enum actor_kind kind = 0; kind < ACTOR_KIND_COUNT; kind++)
        if (!state_spawns(&statement->spawns, roster, kind))
            return false;
    for (uint32_t i = 0; i < roster->slot_count; i++) {
        struct roster_actor *actor = sent_actor(roster, i);
        if (actor && (!state_actor(&statement->rest, actor, &server->marking.held) ||
                      (actor->kind == ACTOR_LEVEL && !state_razed(&statement->rest, actor))))
            return false;
    }
    return state_admissions(&statement->rest, server) &&
           orders_state(&server->orders, &statement->rest) &&
           backlog_state(&server->backlog, roster, MAX_CALLS_IN_COMMIT - server->calls.held_count,
                         server->stream.intent == INTENT_RETURN, &statement->rest) &&
           state_dismissals(&statement->dismissals, server);
}

void statement_free(struct statement *statement)
{
    buffer_free(&statement->spawns);
    buffer_free(&statement->rest);
    buffer_free(&statement->dismissals);
}
