#include "sdk/server/state/backlog.h"

#include "protocol/operation.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/pending.h"

/* Making -------------------------------------------------------------------------------------- */

bool backlog_inherit(struct backlog *backlog, uint64_t series, uint64_t last)
{
    if (backlog->made || last >> CLAIM_BITS)
        return false;
    backlog->series = series;
    backlog->gone = backlog->sent = backlog->held = backlog->made = backlog->maybe_had = last;
    return true;
}

bool backlog_reserve(struct backlog *backlog, const struct roster *roster, size_t size)
{
    uint64_t *last_calls =
        array_grow(roster->allocator, backlog->last_calls, &backlog->slot_capacity,
                   roster->slot_count, sizeof(uint64_t));
    if (last_calls)
        backlog->last_calls = last_calls;
    return last_calls &&
           buffer_reserve(&backlog->calls.buffer, LAPSE_BYTES + size + sizeof(uint32_t));
}

void backlog_add(struct backlog *backlog, const uint8_t *operation, size_t size, bool to_owner,
                 uint32_t tenure)
{
    struct buffer *out = &backlog->calls.buffer;
    uint8_t *at =
        put_lapse(out->data + out->size, to_owner ? LAPSE_OWNER : LAPSE_ANYBODY, THRONG_NO_CLIENT);
    buffer_advance(out, put_u32(put_bytes(at, operation, size), tenure));
    backlog->made++;
}

void backlog_need(struct backlog *backlog, const struct roster_actor *actor)
{
    if (actor)
        backlog->last_calls[handle_index(actor->handle)] = backlog->made;
}

/* Reading ------------------------------------------------------------------------------------- */

struct entry {
    uint8_t *text;
    size_t size;
    struct operation lapse, call;
    uint32_t tenure;
};

static struct entry entry_at(struct backlog *backlog, size_t offset)
{
    struct byte_queue *calls = &backlog->calls;
    struct entry entry = {.text = calls->buffer.data + calls->taken + offset};
    struct reader in = reader_of(entry.text, byte_queue_size(calls) - offset);
    operation_read(&in, &entry.lapse);
    operation_read(&in, &entry.call);
    entry.tenure = read_u32(&in);
    entry.size = (size_t)(in.at - entry.text);
    return entry;
}

/* Whom a call to the owner is for, as its lapse says. */
struct addressee {
    enum lapse whose; /* anybody's if the links lead to another simulation's actor */
    uint64_t id;      /* the client's, or else that actor's name */
};

/* As the appliance finds it, once it has what is held. */
static struct addressee held_owner(const struct roster *roster, uint64_t name)
{
    for (int step = 0; name && step <= THRONG_MAX_LINKS; step++) {
        const struct roster_actor *actor = family_outer(roster_find_named(roster, name));
        if (actor ? actor->hold == HOLD_ALIAS : !is_handle(name))
            return (struct addressee){LAPSE_ANYBODY, name};
        if (!actor)
            break;
        if (actor->edits[STAGE_HELD].owner != THRONG_NO_CLIENT)
            return (struct addressee){LAPSE_OWNER, actor->edits[STAGE_HELD].owner};
        name = actor->traits ? actor->traits->values[STAGE_HELD][THRONG_TRAIT_OWNER_ACTOR] : 0;
    }
    return (struct addressee){LAPSE_OWNER, THRONG_NO_CLIENT};
}

static bool is_multicast(const struct entry *entry)
{
    return entry->lapse.which == LAPSE_ANYBODY && entry->lapse.client_id == THRONG_NO_CLIENT;
}

/* Sending ------------------------------------------------------------------------------------- */

static void let_go_of_first(struct backlog *backlog)
{
    size_t size = entry_at(backlog, 0).size;
    byte_queue_take(&backlog->calls, size);
    backlog->sent_bytes -= size;
    backlog->gone++;
}

uint8_t *backlog_send(struct backlog *backlog, const struct roster *roster, uint8_t *at)
{
    if (backlog->sent == backlog->held)
        return at;
    at = put_number(at, backlog->series, backlog->sent);
    for (; backlog->sent < backlog->held; backlog->sent++) {
        struct entry entry = entry_at(backlog, backlog->sent_bytes);
        backlog->sent_bytes += entry.size;
        if (is_multicast(&entry))
            continue;
        struct addressee owner = held_owner(roster, entry.call.actor);
        put_lapse(entry.text, owner.whose, owner.id);
    }
    while (backlog->sent_bytes > MAX_BACKLOG_BYTES)
        let_go_of_first(backlog);
    return at;
}

bool backlog_settle(struct backlog *backlog, uint64_t number)
{
    if (number > backlog->sent)
        return false;
    while (backlog->gone < number)
        let_go_of_first(backlog);
    return true;
}

/* Restoring ----------------------------------------------------------------------------------- */

/*
 * It must not follow the calls of a simulation that has had the actor since, nor reach a new owner.
 */
static bool can_repeat(const struct roster *roster, const struct entry *entry)
{
    const struct roster_actor *actor = roster_find(roster, entry->call.actor);
    if (!actor || actor->hold == HOLD_ALIAS || *roster_tenure(roster, actor) != entry->tenure)
        return false;
    struct addressee owner = held_owner(roster, entry->call.actor);
    return is_multicast(entry) ||
           (entry->lapse.which == owner.whose && entry->lapse.client_id == owner.id);
}

bool backlog_state(struct backlog *backlog, const struct roster *roster, uint32_t most,
                   bool returns, struct buffer *out)
{
    while (backlog->sent - backlog->gone > most)
        let_go_of_first(backlog);
    uint8_t *at = buffer_reserve(out, 2UL * NUMBERING_BYTES + backlog->sent_bytes);
    if (!at)
        return false;
    if (returns)
        at = put_u64(put_u64(put_u8(at, OPERATION_REPEAT), backlog->series), backlog->maybe_had);
    at = put_number(at, backlog->series, backlog->gone);
    for (size_t offset = 0; offset < backlog->sent_bytes;) {
        struct entry entry = entry_at(backlog, offset);
        offset += entry.size;
        at = can_repeat(roster, &entry)
                 ? put_bytes(at, entry.text + LAPSE_BYTES, CALL_BYTES + entry.call.size)
                 : put_bytes(at, entry.text, LAPSE_BYTES);
    }
    buffer_advance(out, at);
    return true;
}

void backlog_free(struct backlog *backlog)
{
    deallocate(backlog->calls.buffer.allocator, backlog->last_calls);
    buffer_free(&backlog->calls.buffer);
}
