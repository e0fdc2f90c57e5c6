/*
 * A NEIGHBOURS message, in three passes, so that no callback sees a part of one: those that leave
 * are told of while all is as it was, then the rest is applied, and then that is told of.
 */
#include "protocol/schema/nested.h"
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"

static_assert((int)DEPARTURE_RECEIVED == THRONG_DEPARTURE_RECEIVED, "the reasons are the same");

struct record {
    enum neighbour_record type;
    uint64_t subject;
    struct reader body;
};

static bool is_malformed(struct throng_server *server)
{
    return server_got_malformed(server, FEED_NEIGHBOURS);
}

static bool take_departure(struct throng_server *server, struct record *record)
{
    const struct neighbours *neighbours = server->neighbours;
    while (record->type == NEIGHBOUR_RESET && neighbours->count)
        neighbours_dismiss(server, neighbours->items[neighbours->count - 1]->guid,
                           THRONG_DEPARTURE_RESET);
    if (record->type != NEIGHBOUR_LEAVE)
        return true;
    uint8_t why = read_u8(&record->body);
    if (!reader_finished(&record->body) || why >= DEPARTURE_COUNT)
        return is_malformed(server);
    neighbours_dismiss(server, record->subject, why);
    return true;
}

/* Parts --------------------------------------------------------------------------------------- */

/* Notes that it changes. NULL unless that is a bulk property, or for false a core one. */
static const struct property *read_property(struct neighbour *neighbour, struct reader *in,
                                            bool bulk)
{
    uint8_t number = read_u8(in);
    if (number >= neighbour->cls->property_count || neighbour->cls->properties[number].bulk != bulk)
        return NULL;
    neighbour->changed[number / 64] |= bit_at(number % 64);
    neighbour->has_changed = true;
    return &neighbour->cls->properties[number];
}

static bool take_value(struct throng_server *server, struct neighbour *neighbour, struct reader *in)
{
    const struct property *property = read_property(neighbour, in, false);
    const uint8_t *stored = property ? property_read(property, in) : NULL;
    if (!stored)
        return is_malformed(server);
    property_copy(property, neighbour_state(neighbour) + property->offset, stored);
    return true;
}

/* A key that has moved may be in two cells until the other's turn, which the index can bear. */
static bool take_cell(struct throng_server *server, struct neighbour *neighbour, struct reader *in)
{
    const struct property *property = read_property(neighbour, in, true);
    uint32_t cell = read_u16(in);
    uint32_t size = read_u32(in);
    const uint8_t *bytes = read_span(in, size);
    if (!property || in->failed || cell >= (property->key ? MAX_ITEMS : 1) ||
        (size && !item_check(property, bytes, size)))
        return is_malformed(server);
    struct stored_item *item = size ? stored_item_create(property->allocator, bytes, size) : NULL;
    bool has_memory = (item || !size) &&
                      items_exchange(&neighbour->bulk[property->offset], property, cell, &item);
    deallocate(property->allocator, item);
    return has_memory || server_lacks_memory(server);
}

static bool take_standing(struct throng_server *server, struct neighbour *neighbour,
                          struct reader *in)
{
    uint64_t owner = read_u64(in);
    unsigned set = read_u16(in);
    neighbour->has_changed |= neighbour->owner != owner;
    neighbour->owner = owner;
    if (set && !neighbour->traits)
        neighbour->traits =
            allocate_zeroed(&server->options.allocator, sizeof(uint64_t[TRAIT_COUNT]));
    if (set && !neighbour->traits)
        return server_lacks_memory(server);
    for (unsigned trait = 0; neighbour->traits && trait < TRAIT_COUNT; trait++) {
        uint64_t bits = set >> trait & 1 ? read_u64(in) : 0;
        neighbour->has_changed |= neighbour->traits[trait] != bits;
        neighbour->traits[trait] = bits;
    }
    return (!in->failed && !(set >> TRAIT_COUNT)) || is_malformed(server);
}

static bool take_parts(struct throng_server *server, struct neighbour *neighbour, struct reader *in)
{
    bool good = true;
    while (good && reader_left(in)) {
        enum neighbour_part part = read_u8(in);
        good = part == PART_VALUE      ? take_value(server, neighbour, in)
               : part == PART_CELL     ? take_cell(server, neighbour, in)
               : part == PART_STANDING ? take_standing(server, neighbour, in)
                                       : is_malformed(server);
    }
    return good;
}

/* Records ------------------------------------------------------------------------------------- */

/* Every class has come in a CLASS message, unless the game had added its own by then. */
static bool take_class(struct throng_server *server, const struct record *record)
{
    struct neighbours *neighbours = server->neighbours;
    char path[MAX_PATH_BYTES + 1];
    if (record->subject >= MAX_CLASSES || reader_left(&record->body) > MAX_PATH_BYTES)
        return is_malformed(server);
    *put_bytes((uint8_t *)path, record->body.at, reader_left(&record->body)) = 0;
    const struct catalogue_entry *entry = catalogue_find(&server->catalogue, path);
    if (!entry)
        return is_malformed(server);
    const struct throng_class **classes =
        array_grow(&server->options.allocator, neighbours->classes, &neighbours->class_capacity,
                   (uint32_t)record->subject + 1, sizeof(const struct throng_class *));
    if (!classes)
        return server_lacks_memory(server);
    neighbours->classes = classes;
    classes[record->subject] = entry->cls;
    return true;
}

static bool take_entry(struct throng_server *server, uint64_t guid, struct reader *in)
{
    struct neighbours *neighbours = server->neighbours;
    uint16_t number = read_u16(in);
    if (number >= neighbours->class_capacity || !neighbours->classes[number] || !guid ||
        is_handle(guid) || neighbours_find(server, guid))
        return is_malformed(server);
    struct neighbour *neighbour = neighbours_add(neighbours, guid, neighbours->classes[number]);
    if (!neighbour)
        return server_lacks_memory(server);
    neighbour->outer = read_u64(in);
    neighbour->level_key = read_u64(in);
    neighbour->placement = read_u32(in);
    return in->failed ? is_malformed(server) : take_parts(server, neighbour, in);
}

static bool apply(struct throng_server *server, struct record *record)
{
    switch (record->type) {
    case NEIGHBOUR_CHANGE: {
        /* One that this server was handed has left without the appliance's word. */
        struct neighbour *neighbour = neighbours_find(server, record->subject);
        return !neighbour || take_parts(server, neighbour, &record->body);
    }
    case NEIGHBOUR_ENTER:
        return take_entry(server, record->subject, &record->body);
    case NEIGHBOUR_CLASS:
        return take_class(server, record);
    default:
        return record->type == NEIGHBOUR_RESET || record->type == NEIGHBOUR_LEAVE ||
               is_malformed(server);
    }
}

static bool tell(struct throng_server *server, struct record *record)
{
    const struct throng_server_callbacks *callbacks = &server->options.callbacks;
    bool enters = record->type == NEIGHBOUR_ENTER;
    struct neighbour *neighbour = enters || record->type == NEIGHBOUR_CHANGE
                                      ? neighbours_find(server, record->subject)
                                      : NULL;
    if (!neighbour || (!enters && !neighbour->has_changed))
        return true;
    uint16_t properties[MAX_PROPERTIES];
    size_t count = 0;
    for (size_t word = 0; word < DIRTY_WORDS; word++)
        FOR_EACH_BIT (bit, neighbour->changed[word])
            properties[count++] = (uint16_t)(64 * word + bit);
    memset(neighbour->changed, 0, sizeof neighbour->changed);
    neighbour->has_changed = false;
    if (enters && callbacks->neighbour_entered)
        callbacks->neighbour_entered(server->options.user, neighbour->guid);
    else if (!enters && callbacks->neighbour_changed)
        callbacks->neighbour_changed(server->options.user, neighbour->guid, properties, count);
    return true;
}

static bool pass(struct throng_server *server, struct reader in,
                 bool (*take)(struct throng_server *server, struct record *record))
{
    while (reader_left(&in)) {
        struct record record = {.type = read_u8(&in)};
        record.subject = read_u64(&in);
        uint32_t size = read_u32(&in);
        const uint8_t *body = read_span(&in, size);
        if (in.failed)
            return is_malformed(server);
        record.body = reader_of(body, size);
        if (!take(server, &record))
            return false;
    }
    return true;
}

bool neighbours_take(struct throng_server *server, struct reader records)
{
    if (!server->neighbours)
        return is_malformed(server);
    return pass(server, records, take_departure) && pass(server, records, apply) &&
           pass(server, records, tell);
}
