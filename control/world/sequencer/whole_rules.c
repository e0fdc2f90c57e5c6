/*
 * Traits, hidings and views in a WHOLE commit. An entry for one has channels judged again, and some
 * of them opened again, so a frame gets only those that make a difference.
 */
#include "control/world/builder/standings.h"
#include "control/world/sequencer/sequencer.h"

/* An actor's rules are its traits, and then its hidings by their place. */
static uint64_t actor_rule(uint32_t index, uint32_t which)
{
    return (uint64_t)index << 32 | which;
}

static uint64_t client_rule(uint32_t index, uint32_t which)
{
    return bit_at(63) | actor_rule(index, which);
}

static bool was_stated(const struct sequencer *sequencer, uint64_t rule)
{
    return map_get(&sequencer->whole.rules_stated, rule) != MAP_NONE;
}

/* True the first time. After that, the last frame no longer says what holds. */
static bool state(struct sequencer *sequencer, uint64_t rule)
{
    bool is_first = !was_stated(sequencer, rule);
    must(map_put(&sequencer->whole.rules_stated, rule, 0));
    return is_first;
}

/* What is stated ------------------------------------------------------------------------------ */

static bool repeats_for_actor(struct sequencer *sequencer, enum entry_type type, struct reader *in)
{
    uint32_t index = read_u32(in);
    if (sequencer->actors[index].is_new)
        return false;
    const struct standing *standing = sequencer->standings->by_actor[index];
    if (type == ENTRY_TRAIT) {
        uint8_t trait = read_u8(in);
        return state(sequencer, actor_rule(index, trait)) &&
               read_u64(in) == (standing ? standing->traits[trait] : 0);
    }
    uint64_t client_id = read_u64(in);
    uint32_t count = standing ? standing->hidden_from_count : 0;
    uint32_t place = count ? ids_search(standing->hidden_from, count, client_id) : 0;
    return place < count && standing->hidden_from[place] == client_id &&
           state(sequencer, actor_rule(index, TRAIT_COUNT + place)) && read_u8(in);
}

static uint64_t client_trait_of(const struct view *view, enum throng_client_trait trait)
{
    if (trait == THRONG_CLIENT_TRAIT_SPACE)
        return view->space;
    return trait == THRONG_CLIENT_TRAIT_GROUPS ? view->groups : view->rate_bytes_per_s;
}

static bool repeats_for_client(struct sequencer *sequencer, enum entry_type type, struct reader *in)
{
    const struct views *views = sequencer->views;
    uint32_t index = views_find(views, read_u64(in));
    uint8_t which = read_u8(in);
    if (index == MAP_NONE || !views->clients[index].written)
        return false;
    const struct view *view = snapshot_view(views->draft->published, index);
    if (type == ENTRY_CLIENT_TRAIT)
        return state(sequencer, client_rule(index, THRONG_MAX_VIEWERS + which)) &&
               read_u64(in) == client_trait_of(view, which);
    /* A point that follows a point has nothing judged again. */
    if (!state(sequencer, client_rule(index, which)) || type == ENTRY_VIEW_POINT)
        return false;
    return view->kinds[which] != VIEW_POINT &&
           read_u32(in) == (view->kinds[which] == VIEW_ACTOR ? view->eyes[which].target : NO_ACTOR);
}

bool rules_repeat(struct sequencer *sequencer, const uint8_t *entry)
{
    struct reader in = reader_of(entry, MAX_ENTRY_HEAD_BYTES);
    enum entry_type type = read_u8(&in);
    if (type == ENTRY_TRAIT || type == ENTRY_HIDE)
        return repeats_for_actor(sequencer, type, &in);
    return type != ENTRY_SLEEP && repeats_for_client(sequencer, type, &in);
}

/* What is not --------------------------------------------------------------------------------- */

void rules_take_back_actor(struct sequencer *sequencer, uint32_t index)
{
    const struct standing *standing = sequencer->standings->by_actor[index];
    struct buffer *late = &sequencer->late_entries;
    if (!standing)
        return;
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++) {
        if (!standing->traits[trait] || (standing->is_subobject && trait != THRONG_TRAIT_CUSTOM) ||
            was_stated(sequencer, actor_rule(index, trait)))
            continue;
        uint8_t *at = put_u32(put_u8(entry_begin(late), ENTRY_TRAIT), index);
        buffer_advance(late, put_u64(put_u8(at, (uint8_t)trait), 0));
    }
    for (uint32_t place = standing->hidden_from_count; place--;) {
        if (was_stated(sequencer, actor_rule(index, TRAIT_COUNT + place)))
            continue;
        uint8_t *at = put_u32(put_u8(entry_begin(late), ENTRY_HIDE), index);
        buffer_advance(late, put_u8(put_u64(at, standing->hidden_from[place]), false));
    }
}

static void take_back_setting(struct sequencer *sequencer, uint64_t client_id, uint8_t which)
{
    bool is_viewer = which < THRONG_MAX_VIEWERS;
    uint8_t *at = entry_begin(&sequencer->late_entries);
    at = put_u64(put_u8(at, is_viewer ? ENTRY_VIEW_ACTOR : ENTRY_CLIENT_TRAIT), client_id);
    buffer_advance(&sequencer->late_entries,
                   is_viewer ? put_u32(put_u8(at, which), NO_ACTOR)
                             : put_u64(put_u8(at, which - THRONG_MAX_VIEWERS), 0));
    sequencer_note_setting(sequencer, (struct setting_made){client_id, which, .setter = 0});
}

void rules_take_back_clients(struct sequencer *sequencer, const struct source *source)
{
    const struct views *views = sequencer->views;
    for (uint32_t index = 0; index < views->client_end; index++)
        for (unsigned which = 0; which < CLIENT_SETTINGS; which++)
            if (views->clients[index].setters[which] == source->number &&
                !was_stated(sequencer, client_rule(index, which)))
                take_back_setting(sequencer, views->clients[index].id, (uint8_t)which);
}
