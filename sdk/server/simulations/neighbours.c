/* The store of neighbours. */
#include "sdk/server/simulations/neighbours.h"

#include "protocol/schema/value.h"
#include "sdk/server/server.h"

struct neighbour *neighbours_find(const struct throng_server *server, throng_actor name)
{
    if (!server || !server->neighbours)
        return NULL;
    uint64_t guid = throng_server_guid(server, name);
    uint32_t index = map_get(&server->neighbours->by_guid, guid);
    return index == MAP_NONE ? NULL : server->neighbours->items[index];
}

struct neighbour *neighbours_add(struct neighbours *neighbours, uint64_t guid,
                                 const struct throng_class *cls)
{
    const struct throng_allocator *allocator = neighbours->by_guid.allocator;
    struct neighbour **items = array_grow(allocator, neighbours->items, &neighbours->capacity,
                                          neighbours->count + 1, sizeof(struct neighbour *));
    if (!items)
        return NULL;
    neighbours->items = items;
    struct neighbour *neighbour = allocate_zeroed(
        allocator, sizeof *neighbour + cls->bulk_count * sizeof *neighbour->bulk + cls->state_size);
    if (!neighbour || !map_put(&neighbours->by_guid, guid, neighbours->count)) {
        deallocate(allocator, neighbour);
        return NULL;
    }
    neighbour->guid = guid;
    neighbour->cls = cls;
    put_bytes(neighbour_state(neighbour), cls->defaults, cls->state_size);
    return items[neighbours->count++] = neighbour;
}

static void forget(struct neighbours *neighbours, uint32_t index)
{
    struct neighbour *neighbour = neighbours->items[index];
    neighbours->items[index] = neighbours->items[--neighbours->count];
    map_put(&neighbours->by_guid, neighbours->items[index]->guid, index); /* it is there already */
    map_remove(&neighbours->by_guid, neighbour->guid);
    for (uint32_t i = 0; i < neighbour->cls->bulk_count; i++)
        items_free(&neighbour->bulk[i]);
    deallocate(neighbours->by_guid.allocator, neighbour->traits);
    deallocate(neighbours->by_guid.allocator, neighbour);
}

void neighbours_dismiss(struct throng_server *server, uint64_t guid, enum throng_departure why)
{
    uint32_t index = server->neighbours ? map_get(&server->neighbours->by_guid, guid) : MAP_NONE;
    if (index == MAP_NONE)
        return;
    if (server->options.callbacks.neighbour_left)
        server->options.callbacks.neighbour_left(server->options.user, guid, why);
    forget(server->neighbours, index);
}

void neighbours_free(struct throng_server *server)
{
    struct neighbours *neighbours = server->neighbours;
    if (!neighbours)
        return;
    while (neighbours->count)
        forget(neighbours, neighbours->count - 1);
    map_free(&neighbours->by_guid);
    deallocate(&server->options.allocator, neighbours->items);
    deallocate(&server->options.allocator, neighbours->classes);
    deallocate(&server->options.allocator, neighbours);
}

/* Reading ------------------------------------------------------------------------------------- */

struct throng_value neighbours_get(const struct throng_server *server, throng_actor name,
                                   int property)
{
    const struct neighbour *neighbour = neighbours_find(server, name);
    if (!neighbour || (uint32_t)property >= neighbour->cls->property_count ||
        neighbour->cls->properties[property].key)
        return throng_value_of_kind(THRONG_KIND_NONE);
    const struct property *shape = &neighbour->cls->properties[property];
    if (!shape->bulk)
        return value_load(shape, neighbour_state(neighbour) + shape->offset);
    const struct stored_item *item = items_at(&neighbour->bulk[shape->offset], 0);
    const struct catalogue_entry *entry = catalogue_entry_of(&server->catalogue, neighbour->cls);
    return value_load(shape, item ? item->bytes : entry->bulk_defaults[shape->offset]);
}

bool throng_server_is_neighbour(const struct throng_server *server, throng_actor actor)
{
    return neighbours_find(server, actor);
}

uint64_t throng_server_next_neighbour(const struct throng_server *server, uint32_t *cursor)
{
    const struct neighbours *neighbours = server ? server->neighbours : NULL;
    return neighbours && cursor && *cursor < neighbours->count
               ? neighbours->items[(*cursor)++]->guid
               : 0;
}
