/* SerializeNewActor: the fields of an open, which say all that a client needs to spawn a replica.
 */
#include "dataplane/replication/stages.h"
#include "protocol/schema/record.h"

uint8_t *put_full_records(const struct actor *actor, unsigned share, uint8_t *at)
{
    FOR_EACH_BIT (section, share & SHARE_SECTIONS) {
        const struct encoded *part = actor_part(actor, share, section);
        at = put_bytes(at, actor_full_record(actor, part), part->full_size);
    }
    return at;
}

/* Of a map-placed actor only the differences from its level travel, unless they are longer. */
static uint8_t *put_placed(uint8_t *at, const struct viewer *viewer, const struct actor *actor,
                           unsigned share)
{
    const struct placement *placement = actor->extras->placement;
    uint8_t differences[MAX_CORE_BYTES + MAX_PROPERTIES / 8 + CONDITION_COUNT], *end = differences;
    FOR_EACH_BIT (section, share & SHARE_SECTIONS)
        end = record_write_difference(&actor->cls->layout->sections[section],
                                      actor_full_record(actor, actor_part(actor, share, section)),
                                      placement->state, end);
    size_t size = (size_t)(end - differences);
    bool differs = placement->number && size < actor_summarise(actor, share).full_size;

    const struct connection_view *own = view_of_connection(viewer->view, viewer->connection_id);
    at = put_varint(at, (share & SHARE_ON_WIRE) | OPEN_PLACED | (differs ? OPEN_DIFFERENCES : 0));
    at = put_varint(put_varint(at, connection_view_level(own, placement->level_key)->number),
                    placement->number);
    return differs ? put_bytes(at, differences, size) : put_full_records(actor, share, at);
}

uint8_t *serialize_new_actor(uint8_t *at, const struct viewer *viewer, const struct actor *actor,
                             unsigned share)
{
    const struct extras *extras = actor->extras;
    at = put_varint(put_varint(at, actor->guid), actor->cls->guid);
    if (UNLIKELY(extras && extras->outer))
        at = put_varint(put_varint(at, (share & SHARE_ON_WIRE) | OPEN_SUBOBJECT), extras->outer);
    else if (UNLIKELY(extras && extras->placement))
        return put_placed(at, viewer, actor, share);
    else
        at = put_varint(at, share & SHARE_ON_WIRE);
    return put_full_records(actor, share, at);
}

size_t new_actor_size(const struct viewer *viewer, const struct actor *actor, unsigned share,
                      size_t full_size)
{
    if (LIKELY(!actor->extras))
        return varint_size(actor->guid) + varint_size(actor->cls->guid) +
               varint_size(share & SHARE_ON_WIRE) + full_size;
    uint8_t open[MAX_OPEN_BYTES];
    return (size_t)(serialize_new_actor(open, viewer, actor, share) - open);
}
