#include "sdk/server/api/levels.h"

#include "protocol/base/error.h"
#include "protocol/schema/level.h"
#include "sdk/server/api/names.h"
#include "sdk/server/server.h"
#include "sdk/server/state/family.h"
#include "sdk/server/state/initial.h"

static const bool none_plain[MAX_PROPERTIES];

static struct roster_actor *named_at(const struct levels *levels, const struct roster *roster,
                                     uint32_t index, uint64_t key)
{
    struct roster_actor *actor = roster_find_living(roster, levels->handles[index]);
    return actor && actor->family->key == key ? actor : NULL;
}

static struct roster_actor *find_level(const struct throng_server *server, uint64_t key,
                                       uint32_t space)
{
    for (uint32_t i = 0; i < server->levels.count; i++) {
        struct roster_actor *actor = named_at(&server->levels, &server->roster, i, key);
        if (actor && roster_trait(actor, THRONG_TRAIT_SPACE) == space)
            return actor;
    }
    return NULL;
}

bool levels_contradict(const struct levels *levels, const struct roster *roster, const char *name,
                       uint64_t hash)
{
    uint64_t key = throng_asset_guid(name);
    bool named = false;
    for (uint32_t i = 0; i < levels->count; i++) {
        const struct roster_actor *actor = named_at(levels, roster, i, key);
        if (actor && actor->family->hash == hash)
            return false;
        named |= actor != NULL;
    }
    return named;
}

void levels_free(struct levels *levels)
{
    class_destroy(levels->cls);
    deallocate(levels->allocator, levels->handles);
}

/* Checking ------------------------------------------------------------------------------------ */

static bool check_placement(struct throng_server *server, const struct throng_level *level,
                            uint32_t index)
{
    const struct throng_placement *placement = &level->spec.placements[index];
    const struct throng_class *cls = throng_server_find_class(server, placement->class_path);
    uint8_t state[MAX_CORE_BYTES];
    if (cls && !level_state(level, index, cls, state, &server->error))
        return false;

    bool good = cls;
    for (uint32_t i = 0; good && cls->has_assets && i < placement->value_count; i++) {
        const struct throng_named_value *named = &placement->values[i];
        const struct property *shape =
            &cls->properties[throng_class_find_property(cls, named->name)];
        good = names_check(server, shape, &named->value, state + shape->offset);
    }
    return good ||
           FAIL_WITHIN(&server->error, "level %s: placement %s", level->spec.name, placement->path);
}

static bool check_level(struct throng_server *server, const struct throng_level *level,
                        uint32_t space)
{
    if (find_level(server, level->key, space))
        return FAIL(&server->error, THRONG_CONFLICT, "space %u has level %s already", space,
                    level->spec.name);
    if (server->catalogue.count == MAX_CLASSES)
        return FAIL(&server->error, THRONG_LIMIT,
                    "level %s: levels need one of the world's %d classes, and none is left",
                    level->spec.name, MAX_CLASSES);
    if (!server_has_room(server, 1ULL + level->spec.placement_count))
        return FAIL_WITHIN(&server->error, "level %s", level->spec.name);
    names_begin(server);
    for (uint32_t i = 0; i < level->spec.placement_count; i++)
        if (!check_placement(server, level, i))
            return false;
    return true;
}

/* Spawning: only memory can fail -------------------------------------------------------------- */

static bool make_room(struct levels *levels, const struct roster *roster)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < levels->count; i++)
        if (roster_find_living(roster, levels->handles[i]))
            levels->handles[kept++] = levels->handles[i];
    levels->count = kept;

    uint64_t *handles = array_grow(levels->allocator, levels->handles, &levels->capacity, kept + 1,
                                   sizeof *handles);
    if (handles)
        levels->handles = handles;
    if (!levels->cls)
        levels->cls = class_extend(levels->allocator, NULL, &level_class, NULL);
    return handles && levels->cls;
}

static bool place(struct throng_server *server, const struct throng_level *level, uint32_t index,
                  struct roster_actor *head, throng_actor *handle)
{
    struct roster *roster = &server->roster;
    const struct throng_class *cls =
        throng_server_find_class(server, level->spec.placements[index].class_path);
    struct roster_actor *actor = server_spawn(server, cls, THRONG_NO_CLIENT);
    if (!actor)
        return false;
    if (!family_join(actor, head)) {
        roster_remove(roster, actor);
        return false;
    }
    actor->kind = ACTOR_PLACED;
    actor->family->placement = index;
    family_pin(actor); /* clients have it from their own files, and must hear if it is destroyed */
    if (handle)
        *handle = actor->handle;

    uint8_t state[MAX_CORE_BYTES];
    return level_state(level, index, cls, state, NULL) && initial_place(roster, actor, state) &&
           roster_set_trait(roster, actor, THRONG_TRAIT_SPACE,
                            roster_trait(head, THRONG_TRAIT_SPACE));
}

static bool spawn_level(struct throng_server *server, const struct throng_level *level,
                        uint32_t space, throng_actor *actors)
{
    struct roster *roster = &server->roster;
    struct levels *levels = &server->levels;
    struct roster_actor *head =
        make_room(levels, roster) && names_announce(server)
            ? roster_spawn(roster, levels->cls, none_plain, 0, THRONG_NO_CLIENT)
            : NULL;
    if (!head)
        return false;
    head->kind = ACTOR_LEVEL;
    bool good = family_found(head) && roster_set_trait(roster, head, THRONG_TRAIT_SPACE, space);
    for (uint32_t i = 0; good && i < level->spec.placement_count; i++)
        good = place(server, level, i, head, actors ? &actors[i] : NULL);
    if (!good) {
        roster_remove_family(roster, head);
        return false;
    }
    head->family->key = level->key;
    head->family->hash = level->hash;
    head->family->placement_count = level->spec.placement_count;
    levels->handles[levels->count++] = head->handle;
    return true;
}

/* Taking up ----------------------------------------------------------------------------------- */

struct roster_actor *levels_adopt(struct throng_server *server, uint64_t handle, uint64_t key,
                                  uint64_t hash)
{
    struct levels *levels = &server->levels;
    struct roster_actor *head =
        make_room(levels, &server->roster)
            ? roster_adopt(&server->roster, handle, levels->cls, none_plain, 0, THRONG_NO_CLIENT)
            : NULL;
    if (!head || !family_found(head))
        return NULL;
    head->kind = ACTOR_LEVEL;
    *head->family = (struct roster_family){.key = key, .hash = hash, .is_recovered = true};
    levels->handles[levels->count++] = handle;
    return head;
}

static bool hand_back(struct throng_server *server, const struct throng_level *level,
                      struct roster_family *family, throng_actor *actors)
{
    if (family->hash != level->hash || family->placement_count > level->spec.placement_count)
        return FAIL(&server->error, THRONG_CONFLICT,
                    "level %s was taken up with other placements or values: remove it first",
                    level->spec.name);
    family->is_recovered = false;
    if (!actors)
        return true;
    memset(actors, 0, level->spec.placement_count * sizeof *actors);
    for (const struct roster_actor *it = family->first_member; it; it = it->family->next)
        if (!(roster_changes(it) & CHANGE_DESTROY))
            actors[it->family->placement] = it->handle;
    return true;
}

/* The game's calls ---------------------------------------------------------------------------- */

static bool add_level(struct throng_server *server, const struct throng_level *level,
                      uint32_t space, throng_actor *actors)
{
    const struct roster_actor *head = find_level(server, level->key, space);
    if (head && head->family->is_recovered)
        return hand_back(server, level, head->family, actors);
    return check_level(server, level, space) &&
           (spawn_level(server, level, space, actors) || server_lacks_memory(server));
}

enum throng_status throng_server_add_level(struct throng_server *server,
                                           const struct throng_level_spec *spec, uint32_t space,
                                           throng_actor *actors)
{
    if (!server)
        return THRONG_INVALID;
    if (!spec)
        return error_missing(&server->error, "a level's spec");
    struct throng_level *level = level_create(&server->options.allocator, spec, &server->error);
    if (!level)
        return server->error.status;
    bool added = add_level(server, level, space, actors);
    level_destroy(level);
    return server_status(server, added);
}

enum throng_status throng_server_remove_level(struct throng_server *server, const char *name,
                                              uint32_t space)
{
    if (!server)
        return THRONG_INVALID;
    if (!name)
        return error_missing(&server->error, "a level's name");
    const struct roster_actor *head = find_level(server, throng_asset_guid(name), space);
    if (head)
        return throng_server_destroy_actor(server, head->handle);
    error_set(&server->error, THRONG_NOT_FOUND, "space %u has no level %s", space, name);
    return THRONG_NOT_FOUND;
}
