#include "control/world/sequencer/loose_links.h"

#include <stdlib.h>

#include "control/world/builder/standings.h"
#include "control/world/frame.h"
#include "control/world/sequencer/sequencer.h"

void loose_links_free(struct loose_links *links)
{
    free(links->all);
    map_free(&links->by_from);
    buffer_free(&links->called);
    buffer_free(&links->owed_lapses);
}

static struct loose_link *find(const struct loose_links *links, uint64_t from)
{
    uint32_t place = map_get(&links->by_from, from);
    return place == MAP_NONE ? NULL : &links->all[place];
}

void loose_links_note(struct sequencer *sequencer, const struct source *source, uint32_t index,
                      uint64_t name)
{
    struct loose_links *links = &sequencer->loose_links;
    uint64_t from = sequencer->actors[index].guid, to = source_alias_guid(source, name) ?: name;
    struct loose_link *link = find(links, from);
    if (link && link->to == to) {
        link->frame = sequencer->frame_number;
        return;
    }
    if (link) {
        link->is_withdrawn = true;
        map_remove(&links->by_from, from);
    }
    if (sequencer->call_numbers.role != NUMBERING_ORIGIN || !sequencer->whole.claims_count || !to ||
        is_handle(to) || map_get(&sequencer->actors_by_guid, to) != NO_ACTOR)
        return;
    MUST_GROW(links->all, links->capacity, links->count + 1);
    must(map_put(&links->by_from, from, links->count));
    links->all[links->count++] = (struct loose_link){from, to, .frame = sequencer->frame_number};
}

void loose_links_note_call(struct sequencer *sequencer, uint32_t index)
{
    const struct tracked *actor = &sequencer->actors[index];
    if (tracked_is_subobject(actor))
        actor = &sequencer->actors[actor->annex->outer];
    if (actor->owner == THRONG_NO_CLIENT)
        must(buffer_append(&sequencer->loose_links.called, &actor->guid, sizeof actor->guid));
}

/* False if it is still loose, or its target's owner is still to be told. */
static bool tie(struct sequencer *sequencer, const struct source *source, struct loose_link *link)
{
    uint32_t from = map_get(&sequencer->actors_by_guid, link->from);
    uint32_t to = map_get(&sequencer->actors_by_guid, link->to);
    link->is_withdrawn |= from == NO_ACTOR || (sequencer->actors[from].source == source &&
                                               link->frame != sequencer->frame_number);
    if (to == NO_ACTOR)
        return link->is_withdrawn && !link->has_lost_call;
    if (link->has_lost_call)
        must(buffer_append(&sequencer->loose_links.owed_lapses, &link->to, sizeof link->to));
    if (!link->is_withdrawn) {
        sequencer_touch(sequencer, from)->forced = true;
        uint8_t *at = put_u32(put_u8(entry_begin(&sequencer->late_entries), ENTRY_TRAIT), from);
        buffer_advance(&sequencer->late_entries,
                       put_u64(put_u8(at, THRONG_TRAIT_OWNER_ACTOR), to + 1));
    }
    return true;
}

void loose_links_tie(struct sequencer *sequencer, const struct source *source)
{
    struct loose_links *links = &sequencer->loose_links;
    uint32_t count = links->count;
    links->count = 0;
    map_free(&links->by_from);
    for (uint32_t i = 0; i < count; i++) {
        struct loose_link link = links->all[i];
        if (tie(sequencer, source, &link))
            continue;
        if (!link.is_withdrawn)
            must(map_put(&links->by_from, link.from, links->count));
        links->all[links->count++] = link;
    }
}

/* Returns the owner. If the way to it ends in a loose link, that has lost a call. */
static uint64_t follow(struct sequencer *sequencer, uint64_t guid)
{
    for (int step = 0; guid && step <= THRONG_MAX_LINKS; step++) {
        uint32_t index = map_get(&sequencer->actors_by_guid, guid);
        if (index != NO_ACTOR && sequencer->actors[index].owner != THRONG_NO_CLIENT)
            return sequencer->actors[index].owner;
        struct loose_link *link = find(&sequencer->loose_links, guid);
        if (link)
            link->has_lost_call = true;
        guid = index == NO_ACTOR
                   ? 0
                   : standings_link_guid(sequencer->standings, index, THRONG_TRAIT_OWNER_ACTOR);
    }
    return THRONG_NO_CLIENT;
}

void loose_links_review(struct sequencer *sequencer)
{
    struct buffer *called = &sequencer->loose_links.called,
                  *owed_lapses = &sequencer->loose_links.owed_lapses;
    for (size_t at = 0; at < called->size; at += sizeof(uint64_t))
        follow(sequencer, load_uint(called->data + at, sizeof(uint64_t)));
    for (size_t at = 0; at < owed_lapses->size; at += sizeof(uint64_t)) {
        uint64_t owner = follow(sequencer, load_uint(owed_lapses->data + at, sizeof(uint64_t)));
        if (owner != THRONG_NO_CLIENT)
            call_numbers_tell_edges_of_loss(&sequencer->call_numbers, owner);
    }
    called->size = owed_lapses->size = 0;
}
