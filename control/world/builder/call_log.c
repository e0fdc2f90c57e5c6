#include "control/world/builder/call_log.h"

#include "control/world/frame.h"

/* If the actor is gone by the time that a shard judges the call, its links lead nowhere. */
static void note_leaders(struct draft *draft, struct call *call)
{
    struct party leaders[THRONG_MAX_LINKS + 1];
    const struct actor *actor = call->actor;
    size_t count = 0, most = actor_most_links(actor);
    for (; count < most && actor->rules && actor->rules->leader != NO_ACTOR; count++) {
        uint32_t index = actor->rules->leader;
        actor = snapshot_actor(draft->next, index);
        leaders[count] = (struct party){actor, index};
    }
    if (!count)
        return;
    size_t size = count * sizeof *leaders;
    call->leaders = memcpy(heap_alloc(draft->heap, size), leaders, size);
    call->leader_count = (uint8_t)count;
    heap_retire(draft->heap, call->leaders, size);
}

static struct call *add_call(struct draft *draft, uint32_t index, uint32_t args_size)
{
    const struct entry *entry = snapshot_entry(draft->next, index);
    struct call *call = draft_add_call(draft, sizeof *call + args_size);
    *call = (struct call){draft->next->frame, entry->actor, entry->place,    index,
                          args_size,          draft->next,  .reliable = true};
    note_leaders(draft, call);
    return call;
}

static void add_rpc(struct draft *draft, uint32_t index, struct reader *in)
{
    uint8_t rpc = read_u8(in);
    struct call *call = add_call(draft, index, read_u32(in));
    const struct throng_rpc_spec *spec = &call->actor->cls->layout->spec.rpcs[rpc];
    call->rpc = rpc;
    call->reliable = spec->reliable;
    call->to_owner = spec->to == THRONG_RPC_OWNER;
    read_bytes(in, call->args, call->args_size);
}

static void skip_rpc(struct reader *in)
{
    read_span(in, 4 + 1);
    read_span(in, read_u32(in));
}

/* From the last, so that each chain runs forwards. No shard can see these calls yet. */
static void chain_calls(struct draft *draft)
{
    uint64_t first = draft->published->call_end;
    uint32_t count = (uint32_t)(draft->next->call_end - first);
    if (!count)
        return;
    size_t size = sizeof(struct call_chains) + count * sizeof(struct call *);
    struct call_chains *chains = memset(heap_alloc(draft->heap, size), 0, size);
    heap_retire(draft->heap, chains, size);
    chains->call_count = count;
    for (uint32_t order = count; order--;) {
        struct call *call = (struct call *)snapshot_call(draft->next, first + order);
        const struct call **head =
            call->to_owner ? &chains->to_owners[call_chain_of(chains, call->actor->owner)]
                           : &chains->to_all;
        call->chains = chains;
        call->order = order;
        call->next = *head;
        *head = call;
    }
}

/* A tear-off is a last call, made before any actor of this frame is destroyed. */
void call_log_extend(struct draft *draft, struct reader *in)
{
    for (bool is_for_edges = false; in->at < in->end && *in->at < ENTRY_TEAR_OFF;) {
        enum entry_type type = read_u8(in);
        if (type != ENTRY_CALL)
            read_span(in, type == ENTRY_NUMBER ? 8 + 8 : 1 + 8);
        else if (is_for_edges)
            skip_rpc(in);
        else
            add_rpc(draft, read_u32(in), in);
        is_for_edges = type == ENTRY_NUMBER && read_u8(in);
    }
    for (struct reader endings = *in; reader_left(&endings);) {
        bool tears_off = read_u8(&endings) == ENTRY_TEAR_OFF;
        uint32_t index = read_u32(&endings);
        if (tears_off)
            add_call(draft, index, 0)->tears_off = true;
    }
    chain_calls(draft);
}
