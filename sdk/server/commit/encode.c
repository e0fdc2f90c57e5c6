#include "sdk/server/commit/encode.h"

#include "sdk/server/state/bulk.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/initial.h"
#include "sdk/server/state/put.h"

/* Encoding ------------------------------------------------------------------------------------ */

uint8_t *encode_one_spawn(uint8_t *at, const struct roster_actor *actor)
{
    const struct roster_family *family = actor->family;
    switch (actor->kind) {
    case ACTOR_LEVEL:
        return put_u64(put_u64(put_operation(at, OPERATION_LEVEL, actor), family->key),
                       family->hash);
    case ACTOR_PLACED:
        at = put_u16(put_operation(at, OPERATION_PLACE, actor), actor->class_number);
        return put_u32(put_u64(at, family->head->handle), family->placement);
    case ACTOR_SUBOBJECT:
        at = put_u16(put_operation(at, OPERATION_SUBOBJECT, actor), actor->class_number);
        return put_u64(at, family->head->handle);
    default:
        at = put_u16(put_operation(at, OPERATION_SPAWN, actor), actor->class_number);
        return put_u64(at, actor->edits[STAGE_HELD].owner);
    }
}

/* A pass for each kind that there is, so that heads come before their members. */
uint8_t *encode_spawns(struct throng_server *server, uint8_t *at)
{
    struct roster_actor *const *actors = server->roster.changed[STAGE_HELD].actors;
    uint32_t count = server->roster.changed[STAGE_HELD].count;
    uint64_t kinds = bit_at(ACTOR_PLAIN);
    for (enum actor_kind kind = 0; kind < ACTOR_KIND_COUNT; kind++) {
        for (uint32_t i = 0; kinds & bit_at(kind) && i < count; i++) {
            if (!(actors[i]->edits[STAGE_HELD].changes & CHANGE_SPAWN))
                continue;
            kinds |= bit_at(actors[i]->kind);
            if (actors[i]->kind == kind)
                at = encode_one_spawn(at, actors[i]);
        }
    }
    return at;
}

/*
 * An actor *lingers* while a restore would need it for a call: its end stays held, and is sent with
 * each commit. That is as a destroy, since a client that has had a tear-off must not get another.
 */
static bool lingers(const struct throng_server *server, const struct roster_actor *actor,
                    uint32_t others)
{
    return (actor->family && actor->family->first_member) ||
           (others < MAX_LINGERING_ACTORS && backlog_needs(&server->backlog, actor));
}

static void hold_again(struct roster *roster, struct roster_actor *actor)
{
    uint32_t changes = actor->edits[STAGE_HELD].changes & (CHANGE_DESTROY | CHANGE_WITH_HEAD);
    actor->edits[STAGE_HELD].changes = 0;
    roster_mark(roster, actor, STAGE_HELD, changes);
}

/* Members come before their heads, since one may have ended in another way. */
static uint8_t *put_ends(uint8_t *at, struct throng_server *server, struct roster_actor **actors,
                         uint32_t count)
{
    uint32_t lingering = 0;
    for (int kind = ACTOR_KIND_COUNT - 1; kind >= 0; kind--) {
        for (uint32_t i = 0; i < count; i++) {
            if (!actors[i] || actors[i]->kind != kind)
                continue;
            uint32_t changes = actors[i]->edits[STAGE_HELD].changes;
            if (!(changes & CHANGE_WITH_HEAD))
                at = put_operation(
                    at, changes & CHANGE_TEAR_OFF ? OPERATION_TEAR_OFF : OPERATION_DESTROY,
                    actors[i]);
            if (lingers(server, actors[i], lingering)) {
                lingering++;
                continue;
            }
            actors[i]->edits[STAGE_HELD].changes = 0;
            roster_remove(&server->roster, actors[i]);
            actors[i] = NULL;
        }
    }
    for (uint32_t i = 0; lingering && i < count; i++)
        if (actors[i])
            hold_again(&server->roster, actors[i]);
    return at;
}

/* Only a plain spawn carries an owner. */
static bool sets_owner(const struct roster_actor *actor, uint32_t changes)
{
    return changes & CHANGE_OWNER && !(changes & CHANGE_SPAWN && actor->kind == ACTOR_PLAIN);
}

/* A link may name an actor that came and went unsent. To the appliance that is none. */
static uint8_t *put_traits(uint8_t *at, const struct roster_actor *actor)
{
    struct roster_traits *traits = actor->traits;
    FOR_EACH_BIT (trait, traits->dirty[STAGE_HELD])
        at = put_held_trait(at, actor, trait);
    traits->dirty[STAGE_HELD] = 0;
    return at;
}

/* What is rarer than a write. */
static uint8_t *put_extras(uint8_t *at, struct roster *roster, struct roster_actor *actor)
{
    const struct roster_edit *edit = &actor->edits[STAGE_HELD];
    if (edit->changes & CHANGE_BULK)
        at = bulk_encode(roster, actor, at);
    if (sets_owner(actor, edit->changes))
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
uint8_t *encode_changes(struct throng_server *server, uint8_t *at)
{
    struct roster *roster = &server->roster;
    struct roster_list *held = &roster->changed[STAGE_HELD];
    struct roster_actor **actors = held->actors;
    uint32_t count = held->count;

    held->count = 0;
    held->most_bytes = 0;
    uint32_t doomed = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct roster_edit *edit = &actors[i]->edits[STAGE_HELD];
        if (UNLIKELY(edit->changes & CHANGE_SPAWN))
            at = initial_encode(roster, actors[i], at);
        if (edit->changes & CHANGE_WRITE)
            at = put_write(at, actors[i], roster_state(actors[i], STAGE_HELD), edit->dirty);
        if (UNLIKELY(edit->changes & (CHANGE_BULK | CHANGE_OWNER | CHANGE_TRAITS | CHANGE_FORCE)))
            at = put_extras(at, roster, actors[i]);
        if (edit->changes & CHANGE_DESTROY)
            actors[doomed++] = actors[i];
        else
            edit->changes = 0;
    }

    at = pending_encode(&server->calls, at);
    at = pending_encode(&server->marking.unsent, at);
    at = pending_encode(&server->refusals, at); /* before a kick, which gives no reason */
    at = orders_encode(&server->orders, roster, at);
    at = handover_encode(server, at);
    return put_ends(at, server, actors, doomed);
}

/* Measuring ----------------------------------------------------------------------------------- */

/* What the actor's operations will take, once its draft is held. */
static size_t bytes_of_actor(struct roster_actor *actor)
{
    if (roster_is_fleeting(actor))
        return 0;
    uint32_t changes = roster_changes(actor);
    size_t size = 0;
    if (changes & CHANGE_SPAWN)
        size += actor->kind == ACTOR_LEVEL    ? LEVEL_BYTES
                : actor->kind == ACTOR_PLACED ? PLACE_BYTES
                                              : SPAWN_BYTES;
    size += sets_owner(actor, changes) ? SET_OWNER_BYTES : 0;
    size += changes & CHANGE_SPAWN ? initial_bytes(actor) : 0;
    size += changes & CHANGE_WRITE ? WRITE_BYTES : 0;
    size += changes & CHANGE_DESTROY ? DESTROY_BYTES : bulk_bytes(actor);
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

size_t encode_bytes(const struct throng_server *server, size_t other_bytes)
{
    const struct roster_list *drafts = &server->roster.changed[STAGE_DRAFT];
    const struct roster_list *held = &server->roster.changed[STAGE_HELD];
    size_t size = 1 + other_bytes + orders_bytes(&server->orders) + server->calls.operations.size +
                  server->refusals.operations.size + server->marking.unsent.operations.size +
                  handover_bytes(server);
    size_t bound = size + drafts->most_bytes + held->most_bytes + server->roster.extra_bytes;
    if (bound <= MAX_FEED_MESSAGE_BYTES)
        return bound;

    for (uint32_t i = 0; i < drafts->count; i++)
        size += bytes_of_actor(drafts->actors[i]);
    for (uint32_t i = 0; i < held->count; i++)
        if (!held->actors[i]->edits[STAGE_DRAFT].changes)
            size += bytes_of_actor(held->actors[i]);
    return size;
}
