/* Each side describes itself in the original's NetGUIDs, and the bytes must be the same. */
#include <inttypes.h>
#include <stdio.h>

#include "control/world/builder/changelist.h"
#include "control/world/parts.h"
#include "protocol/schema/call.h"
#include "protocol/schema/record.h"
#include "protocol/schema/value.h"
#include "tests/sim/simulator/copy.h"

struct side {
    const struct world *world;
    const struct snapshot *snapshot;
    const struct copy *foreign; /* or NULL */
    uint64_t frame;             /* that has the last commit, if any does */
    struct buffer said;
};

static void say(struct side *side, const void *data, size_t size)
{
    must(buffer_append(&side->said, data, size));
}

#define SAY(side, ...) \
    say(side, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* In a foreign world, the original's NetGUID of a living actor names nothing. */
static uint64_t original_of(const void *context, uint64_t guid)
{
    const struct copy *copy = ((const struct side *)context)->foreign;
    if (!copy)
        return guid;
    uint32_t at = map_get(&copy->guids, guid);
    if (at != MAP_NONE)
        return load_uint(copy->originals.data + at, sizeof guid);
    return world_actor_index(copy->rig->world, guid) == NO_ACTOR ? guid : 0;
}

static uint64_t guid_at(const struct side *side, uint32_t index)
{
    return index == NO_ACTOR ? 0 : original_of(side, snapshot_actor(side->snapshot, index)->guid);
}

/* Values -------------------------------------------------------------------------------------- */

static void say_state(struct side *side, const struct throng_class *layout, const uint8_t *state)
{
    for (uint32_t i = 0; i < layout->property_count; i++) {
        const struct property *property = &layout->properties[i];
        if (property->bulk)
            continue;
        size_t start = side->said.size;
        say(side, state + property->offset, property_size(property, state + property->offset));
        property_rename(property, side->said.data + start, original_of, side);
    }
}

/* Items are summed, since their cells may differ. A default value is the same as none. */
static uint64_t weigh(const struct side *side, const struct property *property, uint64_t salt,
                      const uint8_t *item, size_t size)
{
    static uint8_t copy[MAX_ITEM_BYTES];
    if (!property->key) {
        value_store_default(property, copy);
        if (property_size(property, copy) == size && memcmp(copy, item, size) == 0)
            return 0;
    }
    uint8_t secret[MAP_SECRET_BYTES];
    put_u64(put_u64(secret, property->offset), salt);
    item_rename(property, memcpy(copy, item, size), original_of, side);
    return keyed_hash(secret, copy, size);
}

static uint64_t weigh_shown(const struct side *side, const struct actor *actor, bool initial)
{
    const struct bulk *bulk = actor->extras ? actor->extras->bulk : NULL;
    uint64_t sum = 0;
    for (uint32_t i = 0; bulk && i < bulk->count; i++) {
        const struct bulk_cell *cell = &bulk->cells[i];
        if (cell->item && cell->initial == initial)
            sum += weigh(side, &actor->cls->layout->properties[cell->property], initial,
                         cell->item->bytes, cell->item->size);
    }
    return sum;
}

static void say_written(struct side *side, const struct actor *actor)
{
    struct actor_info info;
    world_find_actor(side->world, actor->guid, &info);
    say_state(side, info.cls, info.state);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < info.cls->bulk_count; i++) {
        for (uint32_t cell = 0; cell < info.bulk[i].end; cell++) {
            const struct stored_item *item = items_at(&info.bulk[i], cell);
            sum += item ? weigh(side, info.cls->bulk[i], false, item->bytes, item->size) : 0;
        }
    }
    SAY(side, sum);
}

static void say_initial(struct side *side, const struct actor *actor)
{
    const struct throng_class *layout = actor->cls->layout;
    uint8_t state[MAX_CORE_BYTES];
    put_bytes(state, layout->defaults, layout->state_size);
    FOR_EACH_BIT (section, layout->section_set) {
        const struct encoded *part = actor_part(actor, 0, section);
        struct reader full = reader_of(actor_full_record(actor, part), part->full_size);
        if (layout->spec.temporary || share_is_initial(0, section))
            record_read_full(&layout->sections[section], state, &full);
    }
    say_state(side, layout, state);
    SAY(side, weigh_shown(side, actor, true));

    const struct placement *placement = actor->extras ? actor->extras->placement : NULL;
    if (placement)
        SAY(side, placement->level_key, placement->level_hash, placement->number);
    if (placement && !actor->extras->outer)
        say_state(side, layout, placement->state);
}

static void say_core(struct side *side, const struct actor *actor)
{
    uint8_t state[MAX_CORE_BYTES];
    decode_state(actor, state);
    say_state(side, actor->cls->layout, state);
}

static void say_shown(struct side *side, const struct actor *actor)
{
    say_core(side, actor);
    SAY(side, weigh_shown(side, actor, false));
}

/* Actors -------------------------------------------------------------------------------------- */

static void say_rules(struct side *side, uint32_t index)
{
    const struct actor *actor = snapshot_actor(side->snapshot, index);
    say(side, actor->cls->layout->spec.path, strlen(actor->cls->layout->spec.path));
    SAY(side, actor->owner, actor->extras ? original_of(side, actor->extras->outer) : 0);
    for (enum throng_trait trait = 0; (int)trait < TRAIT_COUNT; trait++) {
        uint64_t value = world_actor_trait(side->world, index, trait);
        SAY(side, actor_traits[trait].kind == THRONG_KIND_ACTOR ? original_of(side, value) : value);
    }
    if (actor->rules)
        say(side, actor->rules->hidden_from, actor->rules->hidden_from_count * sizeof(uint64_t));
}

/* An actor that changes and rests in one frame was put to sleep. */
static void say_events(struct side *side, const struct entry *entry)
{
    const struct actor *actor = entry->actor;
    uint64_t frame = side->frame;
    bool has_changed = actor_summarise(actor, actor->cls->section_set).version == frame;
    SAY(side, actor->born == frame, actor->extras && actor->extras->urged == frame,
        actor->born != frame && has_changed && entry->rests);
}

static void say_actor(struct side *side, uint32_t index, enum likeness likeness)
{
    const struct entry *entry = snapshot_entry(side->snapshot, index);
    say_rules(side, index);
    say_initial(side, entry->actor);
    if (likeness == LIKE_THE_GIST)
        return;
    if (likeness == LIKE_THE_WRITES) {
        say_written(side, entry->actor);
        return;
    }
    say_shown(side, entry->actor);
    if (place_is_located(&entry->place))
        say(side, &entry->place, sizeof entry->place);
    if (likeness == LIKE_THE_FRAME)
        say_events(side, entry);
}

static void say_call(struct side *side, const struct call *call, enum likeness likeness)
{
    SAY(side, call->frame == side->frame, original_of(side, call->actor->guid), call->actor->owner,
        call->rpc, call->tears_off);
    (likeness == LIKE_THE_GIST ? say_core : say_shown)(side, call->actor);
    say(side, call->args, call->args_size);
    if (!call->tears_off)
        call_rename(call->actor->cls->layout, call->rpc,
                    side->said.data + side->said.size - call->args_size, original_of, side);
}

/* Comparing ----------------------------------------------------------------------------------- */

static void require_same(const struct copy *copy, struct side sides[2], const char *what,
                         uint64_t number)
{
    const struct buffer *one = &sides[0].said, *other = &sides[1].said;
    size_t at = 0;
    if (one->size == other->size && memcmp(one->data, other->data, one->size) == 0) {
        sides[0].said.size = sides[1].said.size = 0;
        return;
    }
    while (at < one->size && at < other->size && one->data[at] == other->data[at])
        at++;
    char text[160];
    snprintf(text, sizeof text, "a %scopy differs in %s %" PRIu64 ", at byte %zu of %zu",
             copy->is_foreign ? "foreign " : "", what, number, at, one->size);
    cr_assert_fail("%s", text);
}

/* What only a portrait of the writes has. */
static void tally_unshown(const struct copy *copy, const struct side *side, uint32_t index)
{
    const struct tracked *actor = &side->world->sequencer.actors[index];
    const struct throng_class *layout = sequencer_layout(&side->world->sequencer, actor);
    copy->tallies->waiting_sitters += actor->listed;
    for (uint32_t i = 0; i < layout->bulk_count; i++)
        if (layout->bulk[i]->section == THRONG_CONDITION_NEVER)
            copy->tallies->unsent_items += actor->annex->bulk[i].count;
}

static void compare_actors(const struct copy *copy, struct side sides[2], enum likeness likeness)
{
    for (uint32_t index = 0; index < sides[0].snapshot->actor_end; index++) {
        const struct actor *actor = snapshot_actor(sides[0].snapshot, index);
        if (!actor)
            continue;
        uint32_t other = map_get(&copy->places, actor->guid);
        require(other < sides[1].snapshot->actor_end && snapshot_actor(sides[1].snapshot, other) &&
                    guid_at(&sides[1], other) == actor->guid,
                "a copy lacks an actor");
        say_actor(&sides[0], index, likeness);
        say_actor(&sides[1], other, likeness);
        require_same(copy, sides, "actor", actor->guid);
        if (likeness == LIKE_THE_WRITES)
            tally_unshown(copy, &sides[0], index);
    }
    require(world_status(sides[0].world).actors == world_status(sides[1].world).actors,
            "a copy has an actor too many");
}

static const struct view *view_of(const struct side *side, uint64_t client_id)
{
    static const struct view none;
    const struct views *views = &side->world->builder.views;
    uint32_t index = views_find(views, client_id);
    return index != MAP_NONE && views->clients[index].written ? snapshot_view(side->snapshot, index)
                                                              : &none;
}

static void say_view(struct side *side, const struct view *view, unsigned viewers)
{
    SAY(side, view->space, view->groups, view->rate_bytes_per_s);
    FOR_EACH_BIT (viewer, viewers) {
        const struct place *point = &view->eyes[viewer].point;
        if (view->kinds[viewer] == VIEW_ACTOR)
            SAY(side, viewer, guid_at(side, view->eyes[viewer].target));
        else if (view->kinds[viewer] == VIEW_POINT && place_is_located(point))
            say(side, point, sizeof *point);
    }
}

/* The tap tells of a viewer that is left behind, or then forgotten, with the next frame. */
static void compare_client(const struct copy *copy, struct side sides[2], enum likeness likeness,
                           uint64_t id)
{
    const struct views *views = &sides[0].world->builder.views;
    const struct buffer *strays = &sides[0].world->tap.strays;
    const struct view *own = view_of(&sides[1], id);
    uint32_t index = views_find(views, id);
    unsigned viewers = (1U << THRONG_MAX_VIEWERS) - 1;
    for (size_t at = 0; likeness == LIKE_THE_FRAME && at < strays->size;
         at += sizeof(struct strays)) {
        const struct strays *each = (const struct strays *)(strays->data + at);
        viewers &= each->client_id == id ? ~each->viewers : viewers;
    }
    if (likeness == LIKE_THE_WRITES)
        viewers = index == MAP_NONE ? 0 : views->clients[index].viewers;
    for (unsigned viewer = 0; viewer < THRONG_MAX_VIEWERS; viewer++)
        viewers |= (unsigned)(own->kinds[viewer] == VIEW_ACTOR) << viewer;
    say_view(&sides[0], view_of(&sides[0], id), viewers);
    say_view(&sides[1], own, viewers);
    require_same(copy, sides, "the view of client", id);
}

static void compare_clients(const struct copy *copy, struct side sides[2], enum likeness likeness)
{
    for (const struct side *side = sides; side < sides + 2; side++) {
        const struct views *views = &side->world->builder.views;
        for (uint32_t index = 0; index < views->client_end; index++)
            compare_client(copy, sides, likeness, views->clients[index].id);
    }
}

/* Tear-offs come last, and in no order that is promised. */
static void compare_calls(const struct copy *copy, struct side sides[2], enum likeness likeness,
                          uint64_t count)
{
    static const uint8_t secret[MAP_SECRET_BYTES];
    uint64_t counts[2] = {count, sides[1].snapshot->call_end - copy->call_end};
    for (struct side *side = sides; side < sides + 2; side++) {
        uint64_t sum = 0, place = 0;
        for (uint64_t back = counts[side - sides]; back; back--) {
            const struct call *call =
                snapshot_call(side->snapshot, side->snapshot->call_end - back);
            if (likeness == LIKE_THE_GIST && side == sides && !call->reliable)
                continue;
            say_call(side, call, likeness);
            place++;
            sum += keyed_hash(secret, side->said.data, side->said.size) *
                   (call->tears_off ? 1 : place);
            side->said.size = 0;
        }
        SAY(side, place, sum);
    }
    require_same(copy, sides, "the calls of frame", copy->frame);
    *(likeness == LIKE_THE_GIST ? &copy->tallies->gist_calls : &copy->tallies->copied_calls) +=
        counts[1];
}

void copy_compare(struct copy *copy, enum likeness likeness, uint64_t calls)
{
    const struct world *original = copy->rig->world;
    struct side sides[2] = {
        {original, world_snapshot(original), NULL, .frame = copy->frame},
        {copy->world, world_snapshot(copy->world), copy->is_foreign ? copy : NULL,
         .frame = copy->own_frame + 1},
    };
    require(copy->frame == sides[0].snapshot->frame && copy->time_us == sides[0].snapshot->time_us,
            "a FRAME has the wrong number or time");
    compare_actors(copy, sides, likeness);
    if (likeness != LIKE_THE_GIST)
        compare_clients(copy, sides, likeness);
    compare_calls(copy, sides, likeness, calls);
    copy->call_end = sides[1].snapshot->call_end;
    buffer_free(&sides[0].said);
    buffer_free(&sides[1].said);
}
