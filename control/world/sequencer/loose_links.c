#include "control/world/sequencer/loose_links.h"

#include <stdlib.h>

#include "control/world/builder/standings.h"
#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"

void loose_links_free(struct loose_links *links)
{
    free(links->all);
    map_free(&links->by_from);
    buffer_free(&links->missed);
    map_free(&links->has_missed);
    free(links->set.items);
    free(links->called.items);
    buffer_free(&links->lapsed);
}

void loose_links_forget(struct loose_links *links, uint64_t from)
{
    uint32_t place = map_get(&links->by_from, from);
    if (place == MAP_NONE)
        return;
    links->all[place] = links->all[--links->count];
    must(map_put(&links->by_from, links->all[place].from, place));
    map_remove(&links->by_from, from);
}

void loose_links_note(struct sequencer *sequencer, const struct source *source, uint32_t index,
                      uint64_t name)
{
    struct loose_links *links = &sequencer->loose_links;
    if (sequencer->call_numbers.role != NUMBERING_ORIGIN)
        return;
    uint64_t from = sequencer->actors[index].guid, to = source_alias_guid(source, name) ?: name;
    uint32_t target = sequencer_find_actor(sequencer, source, to);
    indices_push(&links->set, index);
    indices_push(&links->set, target);
    loose_links_forget(links, from);
    if (target != NO_ACTOR || !to || is_handle(to) || !inheritance_may_grant(sequencer, to))
        return;
    MUST_GROW(links->all, links->capacity, links->count + 1);
    must(map_put(&links->by_from, from, links->count));
    links->all[links->count++] = (struct loose_link){from, to};
}

/* Owners, before the frame has worked them out ------------------------------------------------ */

/* `set` has each owner link that the commit sets: by actor, its target plus one. */
static uint32_t owner_actor_of(const struct sequencer *sequencer, const struct map *set,
                               uint32_t index)
{
    uint32_t target = map_get(set, index);
    if (target != MAP_NONE)
        return target - 1;
    const struct standing *standing =
        sequencer->actors[index].is_new ? NULL : sequencer->standings->by_actor[index];
    return standing ? standing_link(standing, THRONG_TRAIT_OWNER_ACTOR) : NO_ACTOR;
}

static void note_missed(struct loose_links *links, uint64_t target)
{
    if (map_get(&links->has_missed, target) != MAP_NONE || links->has_missed.count == MAX_ACTORS)
        return;
    must(map_put(&links->has_missed, target, 0));
    must(buffer_append(&links->missed, &target, sizeof target));
}

/* Returns an actor's owner. If the way there ends in a loose link, that one has missed a call. */
static uint64_t follow_call(struct sequencer *sequencer, const struct map *set, uint32_t index)
{
    struct loose_links *links = &sequencer->loose_links;
    for (int step = 0; index != NO_ACTOR && step <= THRONG_MAX_LINKS; step++) {
        if (tracked_is_subobject(&sequencer->actors[index]))
            index = sequencer->actors[index].annex->outer;
        const struct tracked *actor = &sequencer->actors[index];
        if (actor->owner != THRONG_NO_CLIENT)
            return actor->owner;
        uint32_t place = map_get(&links->by_from, actor->guid);
        if (place != MAP_NONE) {
            note_missed(links, links->all[place].to);
            break;
        }
        index = owner_actor_of(sequencer, set, index);
    }
    return THRONG_NO_CLIENT;
}

/* A restore ----------------------------------------------------------------------------------- */

static void tie(struct sequencer *sequencer, struct map *set, uint32_t from, uint32_t to)
{
    struct tracked *actor = &sequencer->actors[from];
    sequencer_touch(sequencer, from);
    actor->forced = true;
    uint8_t *at = put_u32(put_u8(entry_begin(&sequencer->late_entries), ENTRY_TRAIT), from);
    buffer_advance(&sequencer->late_entries, put_u64(put_u8(at, THRONG_TRAIT_OWNER_ACTOR), to + 1));
    must(map_put(set, from, to + 1));
}

/* A link of the restoring source's own is withdrawn unless it has been stated again. */
static void tie_all(struct sequencer *sequencer, const struct source *source, struct map *set)
{
    struct loose_links *links = &sequencer->loose_links;
    for (uint32_t place = links->count; place--;) {
        struct loose_link link = links->all[place];
        uint32_t from = map_get(&sequencer->actors_by_guid, link.from);
        uint32_t to = map_get(&sequencer->actors_by_guid, link.to);
        bool is_withdrawn =
            sequencer->actors[from].source == source && map_get(set, from) == MAP_NONE;
        if (!is_withdrawn && to != NO_ACTOR)
            tie(sequencer, set, from, to);
        if (is_withdrawn || to != NO_ACTOR)
            loose_links_forget(links, link.from);
    }
}

static void find_who_missed(struct sequencer *sequencer, const struct map *set)
{
    struct loose_links *links = &sequencer->loose_links;
    struct buffer missed = links->missed;
    links->missed = (struct buffer){0};
    map_free(&links->has_missed);
    for (size_t at = 0; at < missed.size; at += sizeof(uint64_t)) {
        uint64_t target = load_uint(missed.data + at, sizeof target);
        uint32_t index = map_get(&sequencer->actors_by_guid, target);
        uint64_t owner = follow_call(sequencer, set, index);
        if (index == NO_ACTOR)
            note_missed(links, target);
        else if (owner != THRONG_NO_CLIENT)
            must(buffer_append(&links->lapsed, &owner, sizeof owner));
    }
    buffer_free(&missed);
}

/* Any commit ---------------------------------------------------------------------------------- */

void loose_links_finish_commit(struct sequencer *sequencer, const struct source *source)
{
    struct loose_links *links = &sequencer->loose_links;
    bool may_tie = sequencer->whole.claims_count && (links->count || links->missed.size);
    if (may_tie || links->called.count) {
        struct map set = {0};
        for (uint32_t i = 0; i < links->set.count; i += 2)
            must(map_put(&set, links->set.items[i], links->set.items[i + 1] + 1));
        if (may_tie) {
            tie_all(sequencer, source, &set);
            find_who_missed(sequencer, &set);
        }
        for (uint32_t i = 0; i < links->called.count; i++)
            follow_call(sequencer, &set, links->called.items[i]);
        map_free(&set);
    }
    links->set.count = links->called.count = 0;
}

void loose_links_tell_edges(struct sequencer *sequencer)
{
    struct buffer *lapsed = &sequencer->loose_links.lapsed;
    for (size_t at = 0; at < lapsed->size; at += sizeof(uint64_t))
        call_numbers_tell_edges_of_loss(&sequencer->call_numbers,
                                        load_uint(lapsed->data + at, sizeof(uint64_t)));
    lapsed->size = 0;
}
