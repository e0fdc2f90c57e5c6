/* Binding a struct to an actor, and letting go of it. */
#include "sdk/server/binding/bonds.h"

#include "protocol/base/error.h"
#include "sdk/server/binding/binding.h"
#include "sdk/server/server.h"

void bonds_drop(struct bonds *bonds, uint32_t index)
{
    struct bond *bond = bonds->items[index], *last = bonds->items[--bonds->count];
    bonds->items[index] = last;
    map_put(&bonds->by_actor, last->actor, index); /* it is there already */
    map_remove(&bonds->by_actor, bond->actor);
    deallocate(bonds->by_actor.allocator, bond);
}

void bonds_free(struct bonds *bonds)
{
    for (uint32_t i = 0; i < bonds->count; i++)
        deallocate(bonds->by_actor.allocator, bonds->items[i]);
    deallocate(bonds->by_actor.allocator, bonds->items);
    map_free(&bonds->by_actor);
    for (struct throng_binding *binding = bonds->bindings, *next; binding; binding = next) {
        next = binding->next;
        binding_destroy(binding);
    }
}

const struct throng_binding *throng_server_add_binding(struct throng_server *server,
                                                       const struct throng_class *cls,
                                                       const struct throng_member *members,
                                                       size_t count)
{
    if (!server)
        return NULL;
    struct throng_binding *binding =
        server_find_entry(server, cls) ? binding_create(cls, members, count, &server->error) : NULL;
    if (binding) {
        binding->next = server->bonds.bindings;
        server->bonds.bindings = binding;
    }
    return binding;
}

static bool check_binding(struct throng_server *server, const struct roster_actor *actor,
                          const struct throng_binding *binding, const void *object)
{
    if (!binding || !object)
        return FAIL(&server->error, THRONG_INVALID, "to bind takes a binding and a struct");
    const char *path = binding->cls->spec.path;
    if (!server_find_entry(server, binding->cls))
        return FAIL_WITHIN(&server->error, "the binding's class");
    return throng_class_is(actor->cls, path) ||
           FAIL(&server->error, THRONG_INVALID, "the binding is for %s, and the actor is a %s",
                path, actor->cls->spec.path);
}

static bool add_bond(struct bonds *bonds, struct bond *bond)
{
    uint32_t index = map_get(&bonds->by_actor, bond->actor);
    if (index != MAP_NONE) {
        deallocate(bonds->by_actor.allocator, bonds->items[index]);
        bonds->items[index] = bond;
        return true;
    }
    struct bond **items = array_grow(bonds->by_actor.allocator, bonds->items, &bonds->capacity,
                                     bonds->count + 1, sizeof(struct bond *));
    if (items)
        bonds->items = items;
    if (!items || !map_put(&bonds->by_actor, bond->actor, bonds->count))
        return false;
    items[bonds->count++] = bond;
    return true;
}

/* It is not added yet. NULL when it fails. */
static struct bond *make_bond(struct throng_server *server, throng_actor actor,
                              const struct throng_binding *binding, const void *object)
{
    const struct roster_actor *found = roster_find_living(&server->roster, actor);
    if (!found)
        server_lacks_actor(server, actor);
    if (!found || !check_binding(server, found, binding, object))
        return NULL;
    struct bond *bond = allocate(&server->options.allocator, sizeof *bond + binding->copy_size);
    if (bond)
        *bond = (struct bond){.actor = actor, .binding = binding, .object = object};
    else
        server_lacks_memory(server);
    return bond;
}

static enum throng_status start_bond(struct throng_server *server, struct bond *bond, bool good)
{
    if (good && (add_bond(&server->bonds, bond) || server_lacks_memory(server)))
        return THRONG_OK;
    deallocate(&server->options.allocator, bond);
    return server->error.status;
}

enum throng_status throng_server_bind(struct throng_server *server, throng_actor actor,
                                      const struct throng_binding *binding, const void *object)
{
    if (!server)
        return THRONG_INVALID;
    struct bond *bond = make_bond(server, actor, binding, object);
    return start_bond(server, bond, bond);
}

/* The copy is taken too, so that a member that rounds its value does not write that back. */
static bool fill(struct throng_server *server, struct bond *bond, uint8_t *object)
{
    for (size_t i = 0; i < bond->binding->member_count; i++) {
        const struct bound_member *member = &bond->binding->members[i];
        struct throng_value value = throng_server_get(server, bond->actor, (int)member->number);
        if (!binding_store(member, object, &server->assets, value, &server->error))
            return false;
        uint8_t *at =
            put_bytes(bond->copy + member->copy_offset, object + member->offset, member->size);
        if (member->length)
            put_bytes(at, object + member->length->offset, member->length->size);
    }
    bond->copied = true;
    return true;
}

enum throng_status throng_server_rebind(struct throng_server *server, throng_actor actor,
                                        const struct throng_binding *binding, void *object)
{
    if (!server)
        return THRONG_INVALID;
    struct bond *bond = make_bond(server, actor, binding, object);
    return start_bond(server, bond, bond && fill(server, bond, object));
}

enum throng_status throng_server_unbind(struct throng_server *server, throng_actor actor)
{
    if (!server)
        return THRONG_INVALID;
    if (!roster_find_living(&server->roster, actor))
        return server_lacks_actor(server, actor);
    uint32_t index = map_get(&server->bonds.by_actor, actor);
    if (index != MAP_NONE)
        bonds_drop(&server->bonds, index);
    return THRONG_OK;
}
