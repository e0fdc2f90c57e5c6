#include "control/world/builder/standings.h"

#include <stdlib.h>

#include "control/world/builder/lists.h"

static const enum throng_trait links[] = {THRONG_TRAIT_OWNER_ACTOR, THRONG_TRAIT_INSTIGATOR,
                                          THRONG_TRAIT_PARENT};

/* A ruling can change an owner at the end of one chain, and so the answers along another. A
 * subobject is one step more. */
static const uint8_t reaches[UPSET_COUNT] = {
    [UPSET_MOVED] = THRONG_MAX_LINKS + 1, [UPSET_RULED] = 2 * THRONG_MAX_LINKS + 2};

static void forget(struct standings *standings, uint32_t actor)
{
    if (standings->by_actor[actor])
        free(standings->by_actor[actor]->hidden_from);
    free(standings->by_actor[actor]);
    standings->by_actor[actor] = NULL;
}

void standings_destroy(struct standings *standings)
{
    for (uint32_t actor = 0; actor < standings->capacity; actor++)
        forget(standings, actor);
    free(standings->by_actor);
    free(standings->unsettled.items);
    free(standings->spreading.items);
}

static struct standing *standing_of(struct standings *standings, uint32_t actor)
{
    struct standing **standing = &standings->by_actor[actor];
    if (!*standing) {
        const struct entry *entry = snapshot_entry(standings->draft->next, actor);
        *standing = must_have(calloc(1, sizeof **standing));
        (*standing)->owner = entry->actor->owner;
        (*standing)->place = entry->place;
    }
    return *standing;
}

struct standing *standings_upset(struct standings *standings, uint32_t actor, enum upset upset)
{
    struct standing *standing = standing_of(standings, actor);
    standing->upsets[upset] = reaches[upset] + 1;
    if (!standing->listed)
        indices_push(&standings->unsettled, actor);
    standing->listed = true;
    return standing;
}

static void unlink_trait(struct standings *standings, uint32_t actor, enum throng_trait trait)
{
    struct standing *standing = standings->by_actor[actor];
    uint32_t target = standing_link(standing, trait), hole = standing->linked_at[trait];
    if (target == NO_ACTOR)
        return;
    const struct actor_list **list = draft_dependants(standings->draft, target);
    uint32_t last = (*list)->count - 1;
    standing->traits[trait] = 0;
    struct standing *moved = standings->by_actor[list_remove(standings->draft, list, hole)];
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (standing_link(moved, links[i]) == target && moved->linked_at[links[i]] == last)
            moved->linked_at[links[i]] = hole;
}

static void link_trait(struct standings *standings, uint32_t actor, enum throng_trait trait,
                       uint32_t target)
{
    standing_of(standings, target);
    standings->by_actor[actor]->linked_at[trait] =
        list_add(standings->draft, draft_dependants(standings->draft, target), actor);
}

void standings_set_trait(struct standings *standings, uint32_t actor, enum throng_trait trait,
                         uint64_t value)
{
    struct standing *standing = standings_upset(standings, actor, UPSET_RULED);
    if (actor_traits[trait].kind == THRONG_KIND_ACTOR) {
        unlink_trait(standings, actor, trait);
        if (value)
            link_trait(standings, actor, trait, (uint32_t)value - 1);
    }
    standing->traits[trait] = value;
    standings->draft->next->has_traits = true;
}

void standings_hide(struct standings *standings, uint32_t actor, uint64_t client_id, bool hidden)
{
    struct standing *standing = standings_upset(standings, actor, UPSET_RULED);
    uint32_t count = standing->hidden_from_count;
    MUST_GROW(standing->hidden_from, standing->hidden_from_capacity, count + 1);
    uint64_t *ids = standing->hidden_from;
    uint32_t at = ids_search(ids, count, client_id);
    if (hidden == (at < count && ids[at] == client_id))
        return;

    if (hidden) {
        memmove(ids + at + 1, ids + at, (count - at) * sizeof *ids);
        ids[at] = client_id;
    } else {
        memmove(ids + at, ids + at + 1, (count - at - 1) * sizeof *ids);
    }
    standing->hidden_from_count = hidden ? count + 1 : count - 1;
    standings->draft->next->has_traits = true;
}

void standings_adopt(struct standings *standings, uint32_t subobject, uint32_t outer)
{
    standings_set_trait(standings, subobject, THRONG_TRAIT_OWNER_ACTOR, outer + 1);
    standings_set_trait(standings, subobject, THRONG_TRAIT_USES_OWNER_RELEVANCY, true);
    standings->by_actor[subobject]->is_subobject = true;
}

void standings_remove(struct standings *standings, uint32_t actor)
{
    const struct standing *standing = standings->by_actor[actor];
    if (!standing)
        return;
    for (const struct actor_list *list;
         (list = snapshot_dependants(standings->draft->next, actor));) {
        uint32_t dependant = list->actors[list->count - 1];
        for (size_t i = 0; i < COUNT_OF(links); i++)
            if (standing_link(standings->by_actor[dependant], links[i]) == actor)
                standings_set_trait(standings, dependant, links[i], 0);
    }
    for (size_t i = 0; i < COUNT_OF(links); i++)
        unlink_trait(standings, actor, links[i]);
    forget(standings, actor);
}

uint64_t standings_link_guid(const struct standings *standings, uint32_t actor,
                             enum throng_trait trait)
{
    const struct standing *standing = standings->by_actor[actor];
    uint32_t target = standing ? standing_link(standing, trait) : NO_ACTOR;
    return target == NO_ACTOR ? 0 : snapshot_actor(standings->draft->published, target)->guid;
}
