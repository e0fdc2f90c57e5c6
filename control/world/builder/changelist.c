#include "control/world/builder/changelist.h"

#include "protocol/schema/record.h"

enum {
    READINGS = DELTA_CHANGES + 1,
    ANCHORS = 2,
    MAX_ACTOR_BYTES =
        PART_COUNT * sizeof(struct encoded) + 2UL * (MAX_CORE_BYTES + MAX_DELTA_BYTES),
};

struct reading {
    uint64_t version;
    uint32_t gauges[];
};

/* History ------------------------------------------------------------------------------------- */

static size_t reading_size(const struct section *section)
{
    return round_up(sizeof(struct reading) + section->gauge_count * sizeof(uint32_t), 8);
}

static size_t changelist_size(const struct throng_class *layout)
{
    size_t size = sizeof(struct changelist) + round_up(layout->state_size, 8);
    FOR_EACH_BIT (section, layout->section_set)
        size += sizeof(struct history) +
                (READINGS + ANCHORS) * reading_size(&layout->sections[section]);
    return size;
}

static struct reading *reading_before(const struct history *history, unsigned changes)
{
    size_t at = history->newest + (history->newest < changes ? READINGS : 0) - changes;
    return (struct reading *)(history->readings + at * history->reading_size);
}

static struct reading *anchor_at(const struct history *history, size_t which)
{
    return (struct reading *)(history->readings + (READINGS + which) * history->reading_size);
}

void decode_state(const struct actor *actor, uint8_t *state)
{
    const struct throng_class *layout = actor->cls->layout;
    FOR_EACH_BIT (number, layout->section_set) {
        const struct encoded *part = &actor->parts[actor_part_index(actor->cls, number)];
        struct reader full = reader_of(actor_full_record(actor, part), part->full_size);
        bool restored = record_read_full(&layout->sections[number], state, &full);
        assert(restored);
    }
}

struct changelist *changelist_create(struct heap *heap, struct edit edit)
{
    const struct actor *actor = edit.entry->actor;
    const struct throng_class *layout = actor->cls->layout;
    size_t size = changelist_size(layout);
    struct changelist *changelist = memset(heap_alloc(heap, size), 0, size);
    changelist->state = (uint8_t *)(changelist->histories + count_bits(layout->section_set));

    uint8_t *readings = changelist->state + round_up(layout->state_size, 8);
    FOR_EACH_BIT (number, layout->section_set) {
        const struct section *section = &layout->sections[number];
        const struct encoded *encoded = &actor->parts[actor_part_index(actor->cls, number)];
        struct history *history = &changelist->histories[actor_part_index(actor->cls, number)];
        *history = (struct history){readings, (uint16_t)reading_size(section), .count = 1,
                                    .until_anchor = 1 + edit.index % ANCHOR_CHANGES};
        readings += (size_t)(READINGS + ANCHORS) * history->reading_size;
        reading_before(history, 0)->version = anchor_at(history, 0)->version =
            anchor_at(history, 1)->version = encoded->version;
    }
    decode_state(actor, changelist->state);
    return changelist;
}

void changelist_destroy(struct heap *heap, struct changelist *changelist,
                        const struct actor_class *cls)
{
    heap_free(heap, changelist, changelist_size(cls->layout));
}

/* The gauges of this frame's version of a section, which begins with its first change. */
static uint32_t *gauges_in(struct history *history, uint64_t frame)
{
    struct reading *last = reading_before(history, 0);
    if (last->version == frame)
        return last->gauges;
    if (UNLIKELY(!history->until_anchor--)) {
        memcpy(anchor_at(history, 0), anchor_at(history, 1), history->reading_size);
        memcpy(anchor_at(history, 1), last, history->reading_size);
        history->until_anchor = ANCHOR_CHANGES - 1;
    }
    history->newest = history->newest == READINGS - 1 ? 0 : history->newest + 1;
    history->count += history->count < READINGS;
    struct reading *next = memcpy(reading_before(history, 0), last, history->reading_size);
    next->version = frame;
    return next->gauges;
}

/* Encoding ------------------------------------------------------------------------------------ */

/* An actor on the stack, until its size is known. */
union scratch {
    struct actor actor;
    uint8_t room[sizeof(struct actor) + MAX_ACTOR_BYTES];
};

/* Parts are added to a scratch actor in order, and its size grows with each. */
static void begin(struct actor *actor, const struct actor *like)
{
    *actor = *like;
    actor->size =
        (uint16_t)(sizeof *actor + count_bits(like->cls->part_set) * sizeof *actor->parts);
}

static void add_encoded(struct actor *actor, struct encoded *part, const struct section *section,
                        const uint8_t *state, const struct reading *then, const struct reading *now)
{
    uint8_t *full = (uint8_t *)actor + actor->size;
    uint8_t *delta = record_write_full(section, state, full);
    uint8_t *end = record_write_delta(section, state, then->gauges, now->gauges, delta);
    *part = (struct encoded){now->version, then->version, actor->size, (uint16_t)(delta - full),
                             (uint16_t)(end - delta)};
    actor->size += (uint16_t)(end - full);
}

static void add_copied(struct actor *actor, size_t index, const struct actor *old)
{
    const struct encoded *part = &old->parts[index];
    size_t size = part->full_size + part->delta_size;
    actor->parts[index] = *part;
    actor->parts[index].at = actor->size;
    put_bytes((uint8_t *)actor + actor->size, actor_full_record(old, part), size);
    actor->size += (uint16_t)size;
}

/* No delta may reach back past this frame. */
static uint64_t floor_of(const struct actor *actor)
{
    return max_u64(actor->ruled, actor->extras ? actor->extras->changed : 0);
}

/* Gives both of its briefs this version, and no delta. */
static void reset_briefs(struct draft *draft, struct edit edit, uint64_t version)
{
    *edit.brief = (struct brief){.version = (uint32_t)version};
    if (draft_is_deep(draft))
        *draft_deep_brief(draft, edit.index) = *edit.brief;
}

static void deepen(struct draft *draft, struct edit edit, const struct changelist *changelist)
{
    const struct actor *actor = edit.entry->actor;
    struct brief *deep = draft_deep_brief(draft, edit.index);
    uint8_t deltas[sizeof deep->delta + MAX_DELTA_BYTES], *at = deltas;
    uint64_t since = floor_of(actor);
    FOR_EACH_BIT (number, actor->common & SHARE_SECTIONS) {
        if (share_is_initial(actor->common, number)) {
            at = actor_put_deltas(actor, 1U << number, at);
        } else {
            const struct history *history =
                &changelist->histories[actor_part_index(actor->cls, number)];
            since = max_u64(since, anchor_at(history, 0)->version);
            at = record_write_delta(&actor->cls->layout->sections[number], changelist->state,
                                    anchor_at(history, 0)->gauges,
                                    reading_before(history, 0)->gauges, at);
        }
        if (at > deltas + sizeof deep->delta)
            return;
    }
    memcpy(deep->delta, deltas, (size_t)(at - deltas));
    deep->delta_size = (uint8_t)(at - deltas);
    deep->reach =
        (uint8_t)min_u64((deep->version - (uint32_t)since) >> DEEP_REACH_SHIFT, UINT8_MAX);
}

static void install(struct draft *draft, struct edit edit, const struct actor *scratch)
{
    const struct actor *old = edit.entry->actor;
    if (old)
        heap_retire(draft->heap, old, old->size);
    edit.entry->actor = memcpy(heap_alloc(draft->heap, scratch->size), scratch, scratch->size);

    struct summary common = actor_summarise(scratch, scratch->common);
    uint64_t floor = floor_of(scratch);
    uint64_t version = max_u64(common.version, floor);
    reset_briefs(draft, edit, version);
    if (common.delta_size > sizeof edit.brief->delta || scratch->cls->band_count)
        return;
    actor_put_deltas(scratch, scratch->common, edit.brief->delta);
    edit.brief->delta_size = (uint8_t)common.delta_size;
    edit.brief->reach = (uint8_t)min_u64(version - max_u64(common.since, floor), UINT8_MAX);
}

static void set_linger(struct entry *entry)
{
    entry->linger_ms = (uint32_t)min_u64(actor_linger_ms(entry->actor), LINGERS_FOR_EVER);
}

void encode_spawn(struct draft *draft, struct edit edit, const struct actor *identity,
                  const uint8_t *state)
{
    union {
        struct reading reading;
        uint8_t room[sizeof(struct reading) + MAX_GAUGES * sizeof(uint32_t)];
    } unmoved;
    union scratch scratch;
    struct actor *actor = &scratch.actor;
    struct encoded *part = actor->parts;

    begin(actor, identity);
    actor->born = actor->ruled = unmoved.reading.version = draft->next->frame;
    actor->common = (uint16_t)actor_share(actor, false, 0);
    FOR_EACH_BIT (number, actor->cls->part_set) {
        const struct section *section =
            &actor->cls->layout
                 ->sections[number == PART_INITIAL_ONLY       ? THRONG_CONDITION_INITIAL_ONLY
                            : number == PART_INITIAL_OR_OWNER ? THRONG_CONDITION_INITIAL_OR_OWNER
                                                              : number];
        memset(unmoved.reading.gauges, 0, section->gauge_count * sizeof(uint32_t));
        add_encoded(actor, part++, section, state, &unmoved.reading, &unmoved.reading);
    }
    install(draft, edit, actor);
    set_linger(edit.entry);
    edit.entry->crowds = actor->cls->nearest;
    edit.entry->is_lean = actor->cls->nearest && !actor->cls->has_bulk && !actor->cls->band_count;
}

enum {
    ASSET_CHANGED = 1 << PART_COUNT
};

/* Returns the set of sections that changed, and ASSET_CHANGED. */
static unsigned take_changes(struct changelist *changelist, const struct actor_class *cls,
                             uint64_t frame, struct reader *in)
{
    const struct property *properties = cls->layout->properties;
    unsigned changed = 0, count = read_u16(in);
    const uint8_t *at = in->at;
    for (; count; count--) {
        const struct property *property = &properties[*at++];
        uint8_t *stored = changelist->state + property->offset;
        struct history *history = &changelist->histories[actor_part_index(cls, property->section)];
        record_measure(property, stored, at, gauges_in(history, frame));
        at += property_copy(property, stored, at) - stored;
        changed |= 1U << property->section | (property->has_assets ? ASSET_CHANGED : 0);
    }
    in->at = at;
    return changed;
}

void encode_change(struct draft *draft, struct edit edit, struct changelist *changelist,
                   struct reader *in)
{
    const struct actor *old = edit.entry->actor;
    unsigned changed = take_changes(changelist, old->cls, draft->next->frame, in);
    union scratch scratch;
    size_t index = 0;

    begin(&scratch.actor, old);
    FOR_EACH_BIT (number, old->cls->part_set) {
        if (changed >> number & 1) {
            const struct history *history = &changelist->histories[index];
            add_encoded(&scratch.actor, &scratch.actor.parts[index],
                        &old->cls->layout->sections[number], changelist->state,
                        reading_before(history, history->count - 1U), reading_before(history, 0));
        } else {
            add_copied(&scratch.actor, index, old);
        }
        index++;
    }
    install(draft, edit, &scratch.actor);
    if (draft_is_deep(draft) && edit.brief->reach)
        deepen(draft, edit, changelist);
    if (UNLIKELY(changed & ASSET_CHANGED)) {
        struct extras extras = extras_of(edit);
        extras.changed = draft->next->frame;
        encode_extras(draft, edit, &extras);
    }
}

static void retire_rules(struct draft *draft, const struct rules *rules)
{
    if (rules)
        heap_retire(draft->heap, rules, rules_size(rules->hidden_from_count));
}

void encode_ruling(struct draft *draft, struct edit edit, uint64_t owner, const struct rules *rules)
{
    union scratch scratch;
    memcpy(&scratch, edit.entry->actor, edit.entry->actor->size);
    retire_rules(draft, scratch.actor.rules);
    scratch.actor.owner = owner;
    scratch.actor.rules = rules;
    scratch.actor.ruled = draft->next->frame;
    scratch.actor.common = (uint16_t)actor_share(&scratch.actor, false, 0);
    install(draft, edit, &scratch.actor);
    set_linger(edit.entry);
}

struct extras extras_of(struct edit edit)
{
    return edit.entry->actor->extras ? *edit.entry->actor->extras : (struct extras){0};
}

static void retire_extras(struct draft *draft, const struct extras *extras)
{
    if (extras)
        heap_retire(draft->heap, extras, sizeof *extras);
}

void encode_extras(struct draft *draft, struct edit edit, const struct extras *extras)
{
    union scratch scratch;
    memcpy(&scratch, edit.entry->actor, edit.entry->actor->size);
    retire_extras(draft, scratch.actor.extras);
    scratch.actor.extras = memcpy(heap_alloc(draft->heap, sizeof *extras), extras, sizeof *extras);
    install(draft, edit, &scratch.actor);
}

void encode_destroy(struct draft *draft, struct edit edit)
{
    retire_extras(draft, edit.entry->actor->extras);
    retire_rules(draft, edit.entry->actor->rules);
    heap_retire(draft->heap, edit.entry->actor, edit.entry->actor->size);
    edit.entry->actor = NULL;
    reset_briefs(draft, edit, draft->next->frame);
}
