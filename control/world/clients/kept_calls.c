#include "control/world/clients/kept_calls.h"

#include <stdlib.h>

#include "control/world/clients/upstream.h"

enum {
    DEFAULT_MOST_BYTES = 64 << 20,
    IDLE_BYTES = 1 << 20, /* an empty queue keeps no more memory than this */
};

void kept_calls_init(struct kept_calls *kept, struct roll *roll)
{
    struct sequencer *sequencer = roll->sequencer;
    *kept = (struct kept_calls){
        .sequencer = sequencer,
        .roll = roll,
        .most_bytes = sequencer->config->most_kept_bytes ?: DEFAULT_MOST_BYTES,
        /* A number from the daemon's last life must not consume calls of this one. */
        .next_number = sequencer->world_id / 4 + 1,
        .holders_by_client.secret = roll->by_client.secret,
    };
}

void kept_calls_destroy(struct kept_calls *kept)
{
    free(kept->holders);
    map_free(&kept->holders_by_client);
    buffer_free(&kept->renamed);
}

/* Holders ------------------------------------------------------------------------------------- */

static struct holder *holder_of(struct kept_calls *kept, uint64_t client_id)
{
    uint32_t index = map_get(&kept->holders_by_client, client_id);
    if (index == MAP_NONE) {
        index = kept->holder_count++;
        MUST_GROW(kept->holders, kept->holder_capacity, kept->holder_count);
        kept->holders[index] = (struct holder){.client_id = client_id};
        must(map_put(&kept->holders_by_client, client_id, index));
    }
    return &kept->holders[index];
}

static bool holds_too_much(const struct kept_calls *kept, const struct holder *holder)
{
    return kept->bytes >= kept->most_bytes &&
           (holder->bytes >= kept->most_bytes / kept->holder_count ||
            kept->bytes >= 2 * kept->most_bytes);
}

/* One that keeps up must not pay for one that has stalled. */
static bool is_behind(const struct kept_calls *kept, const struct source *source)
{
    return byte_queue_size(&source->kept) >= kept->most_bytes / MAX_NAMED_SOURCES;
}

static void pause_holder(struct kept_calls *kept, struct holder *holder, uint64_t connection_id)
{
    holder->paused_connection = connection_id;
    kept->paused_count++;
    roll_pause(kept->roll, connection_id, true);
}

static void unpause_holder(struct kept_calls *kept, struct holder *holder)
{
    if (!holder->paused_connection)
        return;
    roll_pause(kept->roll, holder->paused_connection, false);
    holder->paused_connection = 0;
    kept->paused_count--;
}

void kept_calls_lose_connection(struct kept_calls *kept, uint64_t client_id)
{
    uint32_t index = map_get(&kept->holders_by_client, client_id);
    if (index != MAP_NONE && kept->holders[index].paused_connection) {
        kept->holders[index].paused_connection = 0;
        kept->paused_count--;
    }
}

/* It stays in its queue, but counts no longer. */
static void release(struct kept_calls *kept, struct source *source, struct kept_call *call)
{
    struct holder *holder = holder_of(kept, call->caller.client_id);
    call->guid = 0;
    source->kept_count--;
    kept->count--;
    kept->bytes -= sizeof *call + call->size;
    holder->bytes -= sizeof *call + call->size;
    if (holder->bytes)
        return;
    unpause_holder(kept, holder);
    *holder = kept->holders[--kept->holder_count];
    must(map_put(&kept->holders_by_client, holder->client_id, (uint32_t)(holder - kept->holders)));
    map_remove(&kept->holders_by_client, call->caller.client_id);
}

/* Calls --------------------------------------------------------------------------------------- */

static struct kept_call *call_at(const struct source *source, size_t offset)
{
    return (struct kept_call *)(source->kept.buffer.data + source->kept.taken + offset);
}

/* It has run, or never will. The mark is for whoever has its actor next. */
static void finish(struct kept_calls *kept, struct source *source, struct kept_call *call)
{
    struct caller caller = call->caller;
    if (caller.serial) {
        uint32_t index = map_get(&kept->sequencer->actors_by_guid, call->guid);
        if (index != NO_ACTOR)
            must(marks_raise(&kept->sequencer->marks, index, call->guid, mark_of(caller)));
        roll_finish_call(kept->roll, caller.connection_id, caller.serial);
    }
    release(kept, source, call);
}

/* Takes those up to a number off the queue, and any released ones that follow. */
static void take_front(struct kept_calls *kept, struct source *source, uint64_t number)
{
    while (byte_queue_size(&source->kept)) {
        struct kept_call *call = call_at(source, 0);
        size_t size = sizeof *call + call->size;
        if (call->guid && call->number > number)
            break;
        if (call->guid)
            finish(kept, source, call);
        source->told_bytes -= min_u64(source->told_bytes, size);
        byte_queue_take(&source->kept, size);
    }
    if (!byte_queue_size(&source->kept) && source->kept.buffer.capacity > IDLE_BYTES)
        buffer_free(&source->kept.buffer);
    for (uint32_t i = 0; kept->paused_count && i < kept->holder_count; i++)
        if (!holds_too_much(kept, &kept->holders[i]))
            unpause_holder(kept, &kept->holders[i]);
}

/* A claim may have given its NetGUID to another actor since. */
static uint32_t find_actor(const struct sequencer *sequencer, const struct source *source,
                           const struct kept_call *call)
{
    uint32_t index = map_get(&sequencer->actors_by_guid, call->guid);
    bool is_same = index != NO_ACTOR && sequencer->actors[index].source == source &&
                   sequencer->actors[index].cls == call->cls;
    return is_same ? index : NO_ACTOR;
}

void kept_calls_tell(struct kept_calls *kept, struct source *source)
{
    bool some_dropped = false;
    while (source_hears_calls(source) && source->told_bytes < byte_queue_size(&source->kept)) {
        struct kept_call *call = call_at(source, source->told_bytes);
        source->told_bytes += sizeof *call + call->size;
        uint32_t index = find_actor(kept->sequencer, source, call);
        if (index != NO_ACTOR) {
            uint8_t *args = must_have(buffer_reserve(&kept->renamed, call->size));
            memcpy(args, call + 1, call->size);
            uint64_t handle = upstream_rename(kept->sequencer, index, call->rpc, args);
            source->events.kept_call(source->events.context, call->number, mark_of(call->caller),
                                     call->caller.client_id, handle, call->rpc, args, call->size);
        } else if (call->guid) {
            finish(kept, source, call);
            some_dropped = true;
        }
    }
    if (some_dropped)
        take_front(kept, source, 0);
}

void kept_calls_add(struct kept_calls *kept, struct source *source, struct kept_call call,
                    const uint8_t *args)
{
    struct holder *holder = holder_of(kept, call.caller.client_id);
    const struct member *member = roll_find(kept->roll, call.caller.client_id);
    if (!roll_arrival(kept->roll, member)->door->finish_call)
        call.caller.serial = 0;
    call.number = kept->next_number++;
    must(buffer_append(&source->kept.buffer, &call, sizeof call));
    must(buffer_append(&source->kept.buffer, args, call.size));
    source->kept_count++;
    kept->count++;
    kept->bytes += sizeof call + call.size;
    holder->bytes += sizeof call + call.size;
    if (!holder->paused_connection && is_behind(kept, source) && holds_too_much(kept, holder))
        pause_holder(kept, holder, call.caller.connection_id);
    kept_calls_tell(kept, source);
}

/* A number that this world has not given is from before all that it has. */
static struct source *heir_of(const struct kept_calls *kept, const struct kept_call *call)
{
    uint32_t index = map_get(&kept->sequencer->actors_by_guid, call->guid);
    const struct tracked *actor = index == NO_ACTOR ? NULL : &kept->sequencer->actors[index];
    uint64_t first = actor && actor->annex ? actor->annex->first_call_to_move : 0;
    return first && (call->number >= first || first > kept->next_number) ? actor->source : NULL;
}

void kept_calls_move(struct kept_calls *kept, struct source *from)
{
    uint64_t moved = 0;
    for (size_t at = 0, end = byte_queue_size(&from->kept), size; at < end; at += size) {
        size = sizeof(struct kept_call) + call_at(from, at)->size;
        struct source *heir = heir_of(kept, call_at(from, at));
        if (!heir)
            continue;
        uint8_t *copy = must_have(buffer_reserve(&heir->kept.buffer, size));
        buffer_advance(&heir->kept.buffer, put_bytes(copy, call_at(from, at), size));
        ((struct kept_call *)copy)->number = kept->next_number + moved++;
        call_at(from, at)->guid = 0;
        from->kept_count--;
        heir->kept_count++;
    }
    kept->next_number += moved;
    take_front(kept, from, 0);
}

void kept_calls_consume(struct kept_calls *kept, struct source *source, uint64_t number)
{
    if (number < kept->next_number)
        take_front(kept, source, number);
}

void kept_calls_drop(struct kept_calls *kept, struct source *source)
{
    if (byte_queue_size(&source->kept))
        take_front(kept, source, UINT64_MAX);
    buffer_free(&source->kept.buffer);
}
