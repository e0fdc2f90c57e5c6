#include "dataplane/replication/package_map.h"

#include "dataplane/replication/stages.h"

static size_t part_message_size(const struct actor_class *cls, size_t part)
{
    size_t size = cls->layout->layout.size;
    return tag_size(cls->guid) + varint_size(size) + varint_size(part) +
           class_part_size(size, part);
}

static void put_part(struct parcel *parcel, const struct actor_class *cls, size_t part)
{
    const struct buffer *layout = &cls->layout->layout;
    uint8_t *at = put_tag(parcel->at, MESSAGE_CLASS, cls->guid);
    at = put_varint(put_varint(at, layout->size), part);
    parcel->at =
        put_bytes(at, layout->data + part * CLASS_PART_BYTES, class_part_size(layout->size, part));
    parcel_note(parcel, note_about(SUBJECT_CLASS, cls->index), bit_at(part));
}

/* Sends the large class's parts that are neither acked nor in flight, as far as they fit. */
static bool send_parts(struct tick *tick)
{
    struct package_map *map = &tick->recipient->package_map;
    FOR_EACH_BIT (part, map->parts_missing & ~map->parts_in_flight) {
        if (!parcel_make_room(tick, part_message_size(map->large, part)))
            return false;
        put_part(&tick->replicator->parcel, map->large, part);
        map->parts_in_flight |= bit_at(part);
    }
    return true;
}

enum introduction package_map_introduce(struct tick *tick, const struct actor_class *cls,
                                        size_t open_size)
{
    struct package_map *map = &tick->recipient->package_map;
    struct parcel *parcel = &tick->replicator->parcel;
    if (LIKELY(package_map_knows(map, cls)))
        return parcel_make_room(tick, open_size) ? INTRODUCED : INTRODUCTION_HAS_NO_ROOM;

    size_t parts = class_part_count(cls->layout->layout.size);
    size_t both_size = part_message_size(cls, 0) + open_size;
    if (parts > 1 || both_size > PARCEL_BYTES) {
        if (!map->parts_missing) {
            map->large = cls;
            map->parts_missing = low_bits((unsigned)parts);
            map->parts_in_flight = 0;
        }
        return send_parts(tick) ? INTRODUCTION_WAITS : INTRODUCTION_HAS_NO_ROOM;
    }

    if (parcel_has_room(parcel, open_size) &&
        parcel_find(parcel, note_about(SUBJECT_CLASS, cls->index)))
        return INTRODUCED;
    if (!parcel_make_room(tick, both_size))
        return INTRODUCTION_HAS_NO_ROOM;
    put_part(parcel, cls, 0);
    return INTRODUCED;
}

void package_map_settle(struct package_map *map, uint32_t cls, uint64_t parts, bool acked)
{
    bool is_large = map->parts_missing && map->large->index == cls;
    if (is_large) {
        map->parts_in_flight &= ~parts;
        map->parts_missing &= acked ? ~parts : UINT64_MAX;
    }
    if (acked && !(is_large && map->parts_missing))
        map->known[cls / 64] |= bit_at(cls % 64);
}
