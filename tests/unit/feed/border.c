#include "tests/unit/feed/border.h"

#include "protocol/base/map.h"
#include "protocol/traits.h"

struct side sides[SIDES];

/* Digests: of all that can be read of an actor, by its holder or by a watcher ------------------ */

static uint64_t digest_bytes(const void *data, size_t size)
{
    return keyed_hash((const uint8_t[MAP_SECRET_BYTES]){0}, data, size);
}

static uint64_t guid_of(const struct throng_server *server, throng_actor name)
{
    return is_handle(name) ? throng_server_guid(server, name) : name;
}

static uint64_t digest_value(const struct throng_server *server, struct throng_value value)
{
    if (value.kind == THRONG_KIND_STRING || value.kind == THRONG_KIND_BYTES)
        return digest_bytes(value.as.span.data, value.as.span.size);
    if (value.kind == THRONG_KIND_VEC3)
        return digest_bytes(&value.as, sizeof(double[3]));
    if (value.kind == THRONG_KIND_ACTOR)
        return guid_of(server, value.as.natural);
    return value.kind == THRONG_KIND_BOOL ? value.as.boolean : value.kind ? value.as.natural : 0;
}

static const struct side *holder_of(uint64_t guid)
{
    for (const struct side *side = sides; side < sides + SIDES; side++)
        if (throng_server_find(side->link.server, guid))
            return side;
    return NULL;
}

/* A simulation is not told when a link of its own to another's actor ends. */
static uint64_t trait_of(const struct throng_server *server, throng_actor actor, unsigned trait)
{
    struct throng_value value = throng_server_trait(server, actor, trait);
    uint64_t bits = digest_value(server, value);
    return value.kind == THRONG_KIND_ACTOR && is_handle(actor) && !holder_of(bits) ? 0 : bits;
}

static uint64_t digest_standing(const struct throng_server *server, throng_actor actor)
{
    const char *path = throng_server_class(server, actor)->spec.path;
    uint64_t words[TRAIT_COUNT + 3] = {digest_bytes(path, strlen(path)),
                                       throng_server_owner(server, actor),
                                       guid_of(server, throng_server_outer(server, actor))};
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        words[3 + trait] = trait_of(server, actor, trait);
    return digest_bytes(words, sizeof words);
}

static uint64_t digest(const struct throng_server *server, throng_actor actor, int column)
{
    if (column == STANDING)
        return digest_standing(server, actor);
    uint64_t sum = digest_value(server, throng_server_get(server, actor, column));
    struct throng_item item, found;
    for (uint32_t cursor = 0; throng_server_next_item(server, actor, column, &cursor, &item);) {
        assert(throng_server_find_item(server, actor, column, item.key, &found));
        sum += (2 * item.key.as.natural + 1) * digest_value(server, found.value);
    }
    return sum + throng_server_item_count(server, actor, column);
}

/* The ledger ---------------------------------------------------------------------------------- */

static struct row *row_of(struct side *side, uint64_t guid)
{
    for (uint32_t i = 0; i < side->rows; i++)
        if (side->ledger[i].guid == guid)
            return &side->ledger[i];
    return NULL;
}

static void on_entered(void *user, uint64_t guid)
{
    struct side *side = user;
    const struct throng_server *server = side->link.server;
    uint64_t outer = throng_server_outer(server, guid);
    assert(!row_of(side, guid) && (!outer || row_of(side, outer)) && side->rows < LEDGER_ROWS);
    struct row *row = &side->ledger[side->rows++];
    row->guid = guid;
    for (int column = 0; column < LEDGER_COLUMNS; column++)
        row->digests[column] = digest(server, guid, column);
    side->entered++;
}

static void on_changed(void *user, uint64_t guid, const uint16_t *properties, size_t count)
{
    struct side *side = user;
    struct row *row = row_of(side, guid);
    assert(row && (count || row->digests[STANDING] != digest(side->link.server, guid, STANDING)));
    for (size_t i = 0; i <= count; i++) {
        int column = i < count ? properties[i] : STANDING;
        row->digests[column] = digest(side->link.server, guid, column);
    }
    side->changed++;
}

static void on_left(void *user, uint64_t guid, enum throng_departure why)
{
    struct side *side = user;
    struct row *row = row_of(side, guid);
    assert(row && row->digests[HEALTH] == digest(side->link.server, guid, HEALTH));
    *row = side->ledger[--side->rows];
    side->left[why]++;
}

static void on_received(void *user, throng_actor actor, const char *from)
{
    struct side *side = user;
    (void)from;
    assert(!row_of(side, throng_server_guid(side->link.server, actor)));
}

/* Sides --------------------------------------------------------------------------------------- */

static void add_classes(struct side *side)
{
    static const struct throng_property_spec key = {.type = THRONG_TYPE_UINT8};
    static const struct throng_property_spec load = {.type = THRONG_TYPE_BYTES, .max_bytes = 60000};
    struct throng_property_spec properties[] = {
        [SECRET] = {"secret", THRONG_TYPE_INT32, .condition = THRONG_CONDITION_NEVER},
        [CARGO] = {"cargo", THRONG_TYPE_COLLECTION, .condition = THRONG_CONDITION_NEVER,
                   .key = &key, .element = &load, .max_count = 256},
        [MAP] = {"map", THRONG_TYPE_BYTES, .max_bytes = 60000},
    };
    memcpy(properties, crate_spec.properties, SECRET * sizeof *properties);
    struct throng_class_spec spec = {"/Cart", .properties = properties, .property_count = STANDING};
    side->cart = throng_server_add_class(side->link.server, &spec);
    spec.path = "/SlowCart";
    spec.update_hz = 5;
    side->slow_cart = throng_server_add_class(side->link.server, &spec);
    spec.path = "/Ghost";
    properties[POSITION].role = THRONG_ROLE_NONE;
    side->ghost = throng_server_add_class(side->link.server, &spec);
    cr_assert(side->cart && side->slow_cart && side->ghost);
}

void side_start(struct side *side, enum throng_start start)
{
    throng_server_destroy(side->link.server);
    session_destroy(side->link.session);
    side->name[0] = (char)('a' + (side - sides));
    side->rows = 0;
    memset(side->watches, 0, sizeof side->watches);
    struct throng_server_options options = {.callbacks = {.neighbour_entered = on_entered,
                                                          .neighbour_changed = on_changed,
                                                          .neighbour_left = on_left,
                                                          .received = on_received},
                                            .user = side,
                                            .name = side->name,
                                            .start = start};
    side->link.server = throng_server_create(&options, NULL);
    side->link.session = session_create(world, NULL, NULL);
    settle(&side->link);
    add_classes(side);
}

void side_cut(struct side *side)
{
    session_destroy(side->link.session);
    side->link.session = session_create(world, NULL, NULL);
    assert_ok(throng_server_cut(side->link.server));
}

void side_watch(struct side *side, unsigned number, const struct throng_region *region)
{
    side->watches[number] = region;
    if (region)
        side->regions[number] = *region;
    assert_ok(region ? throng_server_watch(side->link.server, number, *region)
                     : throng_server_unwatch(side->link.server, number));
}

throng_actor side_spawn(struct side *side, double x, double y)
{
    throng_actor actor = throng_server_spawn(side->link.server, side->cart, THRONG_NO_CLIENT);
    assert(throng_server_set(side->link.server, actor, POSITION, throng_vec3(x, y, 0)) ==
           THRONG_OK);
    return actor;
}

void border_start(void)
{
    memset(sides, 0, sizeof sides);
    rig_start(1000);
    for (struct side *side = sides; side < sides + SIDES; side++)
        side_start(side, THRONG_START_FRESH);
}

void border_stop(void)
{
    for (struct side *side = sides; side < sides + SIDES; side++) {
        throng_server_destroy(side->link.server);
        session_destroy(side->link.session);
    }
    rig_stop();
}

void border_restart(void)
{
    for (struct side *side = sides; side < sides + SIDES; side++) {
        session_destroy(side->link.session);
        side->link.session = NULL;
    }
    rig_stop();
    rig_seed++;
    rig_start(1000);
    for (struct side *side = sides; side < sides + SIDES; side++)
        side_cut(side);
}

void border_poll(void)
{
    world_poll(world, (struct instant){.us = rig_now_us(NULL), .unix_s = 1});
}

void border_settle(void)
{
    for (int round = 0; round < 3; round++) {
        for (struct side *side = sides; side < sides + SIDES; side++)
            commit(&side->link);
        for (int tick = 0; tick < 5; tick++)
            border_poll();
    }
    for (struct side *side = sides; side < sides + SIDES; side++)
        settle(&side->link);
}

/* The reference ------------------------------------------------------------------------------- */

static struct throng_value location_of(uint64_t guid)
{
    for (;;) {
        const struct side *holder = holder_of(guid);
        const struct throng_server *server = holder->link.server;
        throng_actor actor = throng_server_find(server, guid);
        guid = guid_of(server, throng_server_outer(server, actor))
                   ?: trait_of(server, actor, THRONG_TRAIT_PARENT);
        if (!guid)
            return throng_server_class(server, actor) == holder->ghost
                       ? throng_value_of_kind(THRONG_KIND_NONE)
                       : throng_server_get(server, actor, POSITION);
    }
}

static bool is_watched(const struct side *side, uint64_t space, struct throng_value location)
{
    double point[3];
    memcpy(point, &location.as, sizeof point);
    for (unsigned number = 0; number < SIDE_WATCHES; number++) {
        const struct throng_region *region = &side->regions[number];
        bool is_within = side->watches[number] && region->space == space;
        for (size_t axis = 0; axis < 3; axis++)
            is_within &= location.kind
                             ? point[axis] >= region->low[axis] && point[axis] <= region->high[axis]
                             : isinf(region->low[axis]) && isinf(region->high[axis]);
        if (is_within)
            return true;
    }
    return false;
}

static uint32_t check_pair(struct side *side, const struct throng_server *holder)
{
    uint32_t count = 0;
    for (throng_actor actor = 0; (actor = throng_server_next(holder, actor));) {
        uint64_t guid = throng_server_guid(holder, actor);
        uint64_t space = throng_server_trait(holder, actor, THRONG_TRAIT_SPACE).as.natural;
        if (!is_watched(side, space, location_of(guid)))
            continue;
        const struct row *row = row_of(side, guid);
        if (!row)
            cr_assert_fail("%s lacks actor %lu", side->name, guid);
        for (int column = 0; column < LEDGER_COLUMNS; column++)
            if (row->digests[column] != digest(holder, actor, column) ||
                row->digests[column] != digest(side->link.server, guid, column))
                cr_assert_fail("%s has column %d of actor %lu wrong", side->name, column, guid);
        count++;
    }
    return count;
}

uint32_t border_check(void)
{
    uint32_t total = 0;
    border_settle();
    for (struct side *side = sides; side < sides + SIDES; side++) {
        uint32_t wanted = 0, walked = 0;
        for (const struct side *other = sides; other < sides + SIDES; other++)
            wanted += other == side ? 0 : check_pair(side, other->link.server);
        for (uint32_t cursor = 0; throng_server_next_neighbour(side->link.server, &cursor);)
            walked++;
        if (side->rows != wanted || walked != wanted)
            cr_assert_fail("%s was told of %u neighbours and has %u, not %u", side->name,
                           side->rows, walked, wanted);
        total += wanted;
    }
    return total;
}
