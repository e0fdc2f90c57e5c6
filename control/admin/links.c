#include "control/admin/links.h"

#include <inttypes.h>

#include "control/admin/answer.h"
#include "protocol/base/map.h"
#include "protocol/base/queue.h"

/* Each actor is visited once: chains can meet again, and two sources can make a loop together. */
struct search {
    struct byte_queue waiting;
    struct map seen;
};

static bool search_add(struct search *search, uint64_t guid, struct throng_error *error)
{
    if (!guid || map_get(&search->seen, guid) != MAP_NONE)
        return true;
    return (map_put(&search->seen, guid, 0) &&
            buffer_append(&search->waiting.buffer, &guid, sizeof guid)) ||
           FAIL(error, THRONG_NO_MEMORY, "out of memory");
}

static bool check_no_loop(const struct world *world, uint64_t actor, uint64_t target,
                          struct throng_error *error)
{
    struct search search = {0};
    bool good = search_add(&search, target, error);
    while (good && byte_queue_size(&search.waiting)) {
        uint64_t guid = load_uint(byte_queue_front(&search.waiting), sizeof guid);
        byte_queue_take(&search.waiting, sizeof guid);
        struct actor_info info;
        if (guid == actor)
            good = FAIL(error, THRONG_INVALID,
                        "actor %" PRIu64 " would close a loop of owner_actor and parent links",
                        target);
        else if (world_find_actor(world, guid, &info))
            good = search_add(&search, info.owner_actor, error) &&
                   search_add(&search, info.parent, error);
    }
    buffer_free(&search.waiting.buffer);
    map_free(&search.seen);
    return good;
}

bool link_check(const struct world *world, uint64_t actor, enum throng_trait trait, uint64_t target,
                struct throng_error *error)
{
    bool chains = trait == THRONG_TRAIT_OWNER_ACTOR || trait == THRONG_TRAIT_PARENT;
    return (answer_find_actor(world, target, &(struct actor_info){0}, error) &&
            (!chains || check_no_loop(world, actor, target, error))) ||
           FAIL_WITHIN(error, "%s", actor_traits[trait].name);
}
