#include "sdk/client/journal.h"

#include <stdlib.h>

#include "protocol/bounds.h"
#include "protocol/schema/call.h"

enum change_kind {
    CHANGE_SPAWN,
    CHANGE_UPDATE,
    CHANGE_DESPAWN,
};

struct change {
    struct throng_replica *replica;
    uint64_t old_frame;
    uint32_t old_state; /* an offset in `states` */
    uint16_t old_sections;
    uint8_t old_proxy;
    uint8_t kind;
    uint8_t reason;
};

/* Recording ----------------------------------------------------------------------------------- */

static bool make_room(struct journal *journal)
{
    return buffer_reserve(&journal->changes, sizeof(struct change));
}

static void append(struct journal *journal, struct change change)
{
    *(struct change *)(journal->changes.data + journal->changes.size) = change;
    journal->changes.size += sizeof change;
    change.replica->in_journal = true;
}

bool journal_spawn(struct journal *journal, struct replicas *replicas,
                   struct throng_replica *replica)
{
    if (!make_room(journal) || !replicas_insert(replicas, replica))
        return false;
    append(journal, (struct change){.kind = CHANGE_SPAWN, .replica = replica});
    return true;
}

bool journal_update(struct journal *journal, struct throng_replica *replica)
{
    if (UNLIKELY(replica->in_journal))
        return true;
    struct change change = {
        .kind = CHANGE_UPDATE,
        .replica = replica,
        .old_frame = replica->frame,
        .old_state = (uint32_t)journal->states.size,
        .old_sections = replica->sections,
        .old_proxy = replica->proxy,
    };
    if (!make_room(journal) ||
        !buffer_append(&journal->states, replica->state, replica->cls->state_size))
        return false;
    append(journal, change);
    return true;
}

bool journal_despawn(struct journal *journal, struct replicas *replicas,
                     struct throng_replica *replica, uint8_t reason)
{
    if (!make_room(journal))
        return false;
    replicas_remove(replicas, replica);
    append(journal, (struct change){.kind = CHANGE_DESPAWN, .replica = replica, .reason = reason});
    return true;
}

bool journal_call(struct journal *journal, struct pending_call call, const uint8_t *args,
                  size_t size)
{
    call.args_offset = journal->args.size;
    call.args_size = size;
    return buffer_reserve(&journal->calls, sizeof call) &&
           buffer_append(&journal->args, args, size) &&
           buffer_append(&journal->calls, &call, sizeof call);
}

/* Settling ------------------------------------------------------------------------------------ */

static size_t change_count(const struct journal *journal)
{
    return journal->changes.size / sizeof(struct change);
}

static const struct change *change_at(const struct journal *journal, size_t index)
{
    return (const struct change *)journal->changes.data + index;
}

static void empty(struct journal *journal)
{
    journal->changes.size = journal->states.size = journal->calls.size = journal->args.size = 0;
}

/* A record may repeat what the replica held already, so only the values can tell. */
static size_t list_differences(const struct throng_replica *replica, const struct past *past,
                               uint16_t numbers[MAX_PROPERTIES])
{
    unsigned gained_or_lost = replica->sections ^ past->sections;
    size_t count = 0;
    for (uint32_t i = 0; i < replica->cls->property_count; i++) {
        const struct property *property = &replica->cls->properties[i];
        numbers[count] = (uint16_t)i;
        count += sections_have(gained_or_lost, property) ||
                 !property_equal(property, past->state + property->offset,
                                 replica->state + property->offset);
    }
    return count;
}

static void report_update(const struct journal *journal, const struct change *change,
                          const struct throng_client_callbacks *callbacks, void *user)
{
    struct throng_replica *replica = change->replica;
    if (UNLIKELY(replica->proxy != change->old_proxy) && callbacks->proxy_changed)
        callbacks->proxy_changed(user, replica, replica->proxy);

    struct past past = {journal->states.data + change->old_state, change->old_sections};
    uint16_t numbers[MAX_PROPERTIES];
    size_t count = callbacks->updated ? list_differences(replica, &past, numbers) : 0;
    if (!count)
        return;
    replica->past = &past;
    callbacks->updated(user, replica, numbers, count);
    replica->past = NULL;
}

static void report_calls(const struct journal *journal,
                         const struct throng_client_callbacks *callbacks, void *user)
{
    for (size_t i = 0; callbacks->called && i < journal_call_count(journal); i++) {
        const struct pending_call *call = journal_call_at(journal, i);
        if (!call->replica)
            continue;
        struct throng_value args[MAX_RPC_ARGS];
        size_t count =
            call_load(call->replica->cls, call->rpc, journal_call_args(journal, call), args);
        callbacks->called(user, call->replica, call->rpc, args, count);
    }
}

/* Values come first, so that no reference moves by way of an actor that it has ceased to name. */
static void resolve_references(const struct journal *journal, struct replicas *replicas)
{
    for (size_t i = 0; i < change_count(journal); i++)
        replicas_bind(replicas, change_at(journal, i)->replica);
    for (size_t i = 0; i < change_count(journal); i++) {
        const struct change *change = change_at(journal, i);
        if (change->kind != CHANGE_UPDATE)
            references_aim_all(&replicas->references, change->replica->guid,
                               replicas_find(replicas, change->replica->guid));
    }
}

void journal_report(struct journal *journal, struct replicas *replicas,
                    const struct throng_client_callbacks *callbacks, void *user)
{
    if (replicas->references.chain_count)
        resolve_references(journal, replicas);
    for (size_t i = 0; i < change_count(journal); i++) {
        const struct change *change = change_at(journal, i);
        change->replica->in_journal = false;
        if (change->kind == CHANGE_UPDATE) {
            report_update(journal, change, callbacks, user);
        } else if (change->kind == CHANGE_SPAWN) {
            if (callbacks->spawned)
                callbacks->spawned(user, change->replica);
        } else {
            if (callbacks->despawned)
                callbacks->despawned(user, change->replica, change->reason);
            free(change->replica);
        }
    }
    report_calls(journal, callbacks, user);
    references_report(&replicas->references, callbacks, user);
    empty(journal);
}

void journal_undo(struct journal *journal, struct replicas *replicas)
{
    for (size_t i = change_count(journal); i-- > 0;) {
        const struct change *change = change_at(journal, i);
        struct throng_replica *replica = change->replica;
        replica->in_journal = false;
        if (change->kind == CHANGE_UPDATE) {
            replica->frame = change->old_frame;
            replica->sections = change->old_sections;
            replica->proxy = change->old_proxy;
            put_bytes(replica->state, journal->states.data + change->old_state,
                      replica->cls->state_size);
        } else if (change->kind == CHANGE_SPAWN) {
            replicas_remove(replicas, replica);
            free(replica);
        } else if (!replicas_insert(replicas, replica)) {
            assert(!"the table had room for it a moment ago");
        }
    }
    empty(journal);
}

void journal_free(struct journal *journal)
{
    buffer_free(&journal->changes);
    buffer_free(&journal->states);
    buffer_free(&journal->calls);
    buffer_free(&journal->args);
}
