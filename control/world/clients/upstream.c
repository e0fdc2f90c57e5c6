#include "control/world/clients/upstream.h"

#include "protocol/schema/call.h"

struct hearer {
    const struct sequencer *sequencer;
    const struct source *source;
};

/* A client knows no handles, so what looks like one names nothing. */
static uint64_t name_for_source(const void *context, uint64_t guid)
{
    const struct hearer *hearer = context;
    uint32_t index = map_get(&hearer->sequencer->actors_by_guid, guid);
    if (index == NO_ACTOR || hearer->sequencer->actors[index].source != hearer->source)
        return is_handle(guid) ? 0 : guid;
    return tracked_name(&hearer->sequencer->actors[index]);
}

uint64_t upstream_rename(const struct sequencer *sequencer, uint32_t index, uint8_t rpc,
                         uint8_t *args)
{
    const struct tracked *actor = &sequencer->actors[index];
    call_rename(sequencer_layout(sequencer, actor), rpc, args, name_for_source,
                &(struct hearer){sequencer, actor->source});
    return tracked_name(actor);
}

/* True if the call is kept. */
static bool pass_to_source(struct upstream *upstream, const struct caller *caller, uint8_t *entry,
                           size_t size)
{
    uint64_t client_id = caller->client_id;
    const struct sequencer *sequencer = upstream->sequencer;
    struct reader in = reader_of(entry, size);
    uint64_t guid = read_varint(&in);
    uint8_t rpc = read_u8(&in);
    size_t args_size = reader_left(&in);
    uint8_t *args = entry + size - args_size;

    uint32_t index = map_get(&sequencer->actors_by_guid, guid);
    const struct actor *actor =
        index == NO_ACTOR ? NULL : snapshot_actor(upstream->draft->published, index);
    if (!in.failed && (!actor || actor->owner != client_id)) {
        upstream->not_owned++;
        return false;
    }
    if (in.failed || !call_check(actor->cls->layout, rpc, true, args, args_size, NULL)) {
        upstream->malformed++;
        return false;
    }
    if (caller->serial && marks_cover(&sequencer->marks, index, guid, mark_of(*caller)))
        return false;
    struct source *source = sequencer->actors[index].source;
    bool is_kept = source && source->name[0] && caller->serial;
    if (is_kept) {
        kept_calls_add(&upstream->kept, source,
                       (struct kept_call){.caller = *caller,
                                          .guid = guid,
                                          .size = (uint32_t)args_size,
                                          .cls = sequencer->actors[index].cls,
                                          .rpc = rpc},
                       args);
    } else if (source && source_hears_calls(source) && source->events.called) {
        source->events.called(source->events.context, client_id,
                              upstream_rename(sequencer, index, rpc, args), rpc, args, args_size);
    } else {
        upstream->unheard++;
        return false;
    }
    upstream->handed_on++;
    return is_kept;
}

bool upstream_may_have_run(const struct upstream *upstream, const struct caller *caller,
                           const uint8_t *entry, size_t size)
{
    struct reader in = reader_of(entry, size);
    uint64_t guid = read_varint(&in);
    uint32_t index = map_get(&upstream->sequencer->actors_by_guid, guid);
    const struct actor *actor =
        index == NO_ACTOR ? NULL : snapshot_actor(upstream->draft->published, index);
    return actor && actor->owner == caller->client_id &&
           marks_may_have_lost(&upstream->sequencer->marks, index, guid, caller->connection_id);
}

void upstream_call(struct upstream *upstream, const struct caller *caller, uint8_t *entry,
                   size_t size)
{
    if (!pass_to_source(upstream, caller, entry, size) && caller->serial)
        roll_finish_call(upstream->kept.roll, caller->connection_id, caller->serial);
}
