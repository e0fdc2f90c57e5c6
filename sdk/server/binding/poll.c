/* Finding the members of bound structs that have changed, and writing them. */
#include <inttypes.h>

#include "protocol/base/error.h"
#include "sdk/server/api/plain.h"
#include "sdk/server/binding/binding.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"

__attribute__((noinline)) static bool write_member(struct throng_server *server,
                                                   const struct bond *bond,
                                                   const struct bound_member *member)
{
    const struct throng_binding *binding = bond->binding;
    struct throng_value value;
    return (binding_load(binding, member, bond->object, &server->roster, &value, &server->error) &&
            throng_server_write(server, bond->actor, (int)member->number, &value) == THRONG_OK) ||
           FAIL_WITHIN(&server->error, "the struct bound to %#" PRIx64 ", a %s", bond->actor,
                       binding->cls->spec.path);
}

/* False if it must be written in the general way. */
ALWAYS_INLINE bool write_plainly(struct roster *roster, struct roster_actor *actor,
                                 const struct bound_member *member, enum member_form form,
                                 const uint8_t *bytes)
{
    if ((form != FORM_VEC3 && form != FORM_ANGLE && form != FORM_REALS) ||
        !actor->plain[member->number])
        return false;
    const struct property *property = &actor->cls->properties[member->number];
    if (form == FORM_ANGLE)
        return plain_write_angle(roster, actor, property, member->number, load_float(bytes, 0));
    if (form == FORM_VEC3) {
        double vector[3] = {load_float(bytes, 0), load_float(bytes, 1), load_float(bytes, 2)};
        return plain_write_vec3(roster, actor, property, member->number, vector);
    }
    struct throng_value value = binding_load_reals(member, bytes);
    return plain_write(roster, actor, member->number, &value);
}

/* `form` and `size` are the member's. As constants, they make all of this inline. */
ALWAYS_INLINE bool poll_member(struct throng_server *server, struct bond *bond,
                               struct roster_actor *actor, const struct bound_member *member,
                               enum member_form form, size_t size)
{
    const uint8_t *bytes = bond->object + member->offset;
    uint8_t *copy = bond->copy + member->copy_offset;
    if (bond->copied && memcmp(copy, bytes, size) == 0)
        return true;
    if (!write_plainly(&server->roster, actor, member, form, bytes) &&
        !write_member(server, bond, member))
        return false;
    memcpy(copy, bytes, size);
    return true;
}

static bool poll_with_length(struct throng_server *server, struct bond *bond,
                             const struct bound_member *member)
{
    const struct bound_member *length = member->length;
    const uint8_t *bytes = bond->object + member->offset;
    const uint8_t *length_bytes = bond->object + length->offset;
    uint8_t *copy = bond->copy + member->copy_offset;
    if (bond->copied && memcmp(copy, bytes, member->size) == 0 &&
        memcmp(copy + member->size, length_bytes, length->size) == 0)
        return true;
    if (!write_member(server, bond, member))
        return false;
    put_bytes(put_bytes(copy, bytes, member->size), length_bytes, length->size);
    return true;
}

ALWAYS_INLINE bool poll_by_form(struct throng_server *server, struct bond *bond,
                                struct roster_actor *actor, const struct bound_member *member)
{
    enum member_form form = member->form;
    if (form == FORM_VEC3)
        return poll_member(server, bond, actor, member, FORM_VEC3, sizeof(float[3]));
    if (form == FORM_ANGLE)
        return poll_member(server, bond, actor, member, FORM_ANGLE, sizeof(float));
    if (member->size == sizeof(uint8_t) && form == FORM_OTHER)
        return poll_member(server, bond, actor, member, FORM_OTHER, sizeof(uint8_t));
    if (form == FORM_WITH_LENGTH)
        return poll_with_length(server, bond, member);
    if (member->size == sizeof(uint32_t))
        return poll_member(server, bond, actor, member, form, sizeof(uint32_t));
    return poll_member(server, bond, actor, member, form, member->size);
}

ALWAYS_INLINE bool poll_bond(struct throng_server *server, struct bond *bond,
                             struct roster_actor *actor)
{
    const struct bound_member *member = bond->binding->members;
    for (size_t left = bond->binding->member_count; left; left--)
        if (UNLIKELY(!poll_by_form(server, bond, actor, member++)))
            return false;
    bond->copied = true;
    return true;
}

/* In two steps, since a bond says where its struct and its actor are. */
ALWAYS_INLINE void prefetch_bonds(const struct throng_server *server, uint32_t index)
{
    const struct bonds *bonds = &server->bonds;
    if (index + 2 * ROSTER_AHEAD >= bonds->count)
        return;
    __builtin_prefetch(bonds->items[index + 2 * ROSTER_AHEAD]);
    const struct bond *bond = bonds->items[index + ROSTER_AHEAD];
    __builtin_prefetch(bond->object);
    roster_prefetch_slot(&server->roster, handle_index(bond->actor));
}

/* One bad member must not hold up the world, nor the rest of its own struct. */
__attribute__((cold, noinline)) static bool poll_past_refusals(struct throng_server *server,
                                                               struct bond *bond,
                                                               struct roster_actor *actor,
                                                               struct throng_error *refusal)
{
    for (size_t i = 0; server->error.status != THRONG_NO_MEMORY; i++) {
        if (i == bond->binding->member_count)
            return true;
        if (!poll_by_form(server, bond, actor, &bond->binding->members[i]) && !refusal->status)
            *refusal = server->error;
    }
    return false;
}

bool bonds_poll(struct throng_server *server, struct throng_error *refusal)
{
    struct bonds *bonds = &server->bonds;
    for (uint32_t i = 0; i < bonds->count;) {
        prefetch_bonds(server, i);
        struct roster_actor *actor = roster_find_living(&server->roster, bonds->items[i]->actor);
        if (!actor)
            bonds_drop(bonds, i);
        else if (!poll_bond(server, bonds->items[i++], actor) &&
                 !poll_past_refusals(server, bonds->items[i - 1], actor, refusal))
            return false;
    }
    return true;
}

bool bonds_poll_family(struct throng_server *server, struct roster_actor *root)
{
    for (struct roster_actor *at = root; at; at = family_next(root, at)) {
        uint32_t index = map_get(&server->bonds.by_actor, at->handle);
        if (index != MAP_NONE && !(roster_changes(at) & CHANGE_DESTROY) &&
            !poll_bond(server, server->bonds.items[index], at))
            return false;
    }
    return true;
}
