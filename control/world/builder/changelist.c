#include "control/world/builder/changelist.h"

#include "control/world/builder/briefs.h"
#include "protocol/schema/record.h"

static_assert(sizeof(struct actor) + PART_COUNT * sizeof(struct encoded) +
                      2UL * (MAX_CORE_BYTES + MAX_DELTA_BYTES) <=
                  UINT16_MAX,
              "an actor's size fits");

/* Changelists --------------------------------------------------------------------------------- */

static size_t changelist_size(const struct throng_class *layout)
{
    size_t size = sizeof(struct changelist) + padded_to_words(layout->state_size);
    FOR_EACH_BIT (section, layout->section_set)
        size += sizeof(struct history) + READING_COUNT * reading_size(&layout->sections[section]);
    return size;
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
    struct changelist *changelist = heap_alloc(heap, changelist_size(layout));
    changelist->state = (uint8_t *)(changelist->histories + count_bits(layout->section_set));

    uint8_t *readings = changelist->state + padded_to_words(layout->state_size);
    FOR_EACH_BIT (number, layout->section_set) {
        const struct section *section = &layout->sections[number];
        size_t part = actor_part_index(actor->cls, number);
        changelist->histories[part] =
            history_begin(readings, section, actor->parts[part].version, edit.index);
        readings += READING_COUNT * reading_size(section);
    }
    decode_state(actor, changelist->state);
    return changelist;
}

void changelist_destroy(struct heap *heap, struct changelist *changelist,
                        const struct actor_class *cls)
{
    heap_free(heap, changelist, changelist_size(cls->layout));
}

/* Encoding ------------------------------------------------------------------------------------ */

static const struct section *section_of_part(const struct actor_class *cls, uint64_t part)
{
    return &cls->layout
                ->sections[part == PART_INITIAL_ONLY       ? THRONG_CONDITION_INITIAL_ONLY
                           : part == PART_INITIAL_OR_OWNER ? THRONG_CONDITION_INITIAL_OR_OWNER
                                                           : part];
}

uint16_t actor_room(const struct actor_class *cls)
{
    size_t size = sizeof(struct actor) + BIT_WRITER_SLACK_BYTES;
    FOR_EACH_BIT (part, cls->part_set) {
        const struct section *section = section_of_part(cls, part);
        size += sizeof(struct encoded) + section->size + record_longest_delta(section);
    }
    return (uint16_t)size;
}

/* Parts are then added in order, and its size grows with each. */
static inline struct actor *begin(struct draft *draft, const struct actor *like)
{
    size_t parts = count_bits(like->cls->part_set);
    struct actor *actor = heap_alloc(draft->heap, like->cls->room);
    *actor = *like;
    actor->size = (uint16_t)(sizeof *actor + parts * sizeof *actor->parts);
    return actor;
}

static struct actor *duplicate(struct draft *draft, const struct actor *actor)
{
    return memcpy(heap_alloc(draft->heap, actor->cls->room), actor, actor->size);
}

static inline void add_encoded(struct actor *actor, struct encoded *part,
                               const struct section *section, const uint8_t *state,
                               const struct reading *then, const struct reading *now)
{
    uint8_t *full = (uint8_t *)actor + actor->size;
    *part = (struct encoded){now->version, then->version, .at = actor->size};
    uint8_t *delta = record_write_full(section, state, full);
    uint8_t *end = record_write_delta(section, state, then->gauges, now->gauges, delta);
    part->full_size = (uint16_t)(delta - full);
    part->delta_size = (uint16_t)(end - delta);
    actor->size = (uint16_t)(end - (uint8_t *)actor);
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

ALWAYS_INLINE void install(struct draft *draft, struct edit edit, struct actor *actor,
                           const struct changelist *changelist)
{
    const struct actor *old = edit.entry->actor;
    bool is_compact = changelist && actor->cls->layout->is_compact;
    if (old)
        heap_retire(draft->heap, old, old->size);
    const struct open_pages *pages = draft_pages(draft, edit.index);
    size_t place = edit.index % PAGE_ENTRIES;
    if (is_compact)
        brief_write_compact(&pages->briefs[place], actor);
    else
        brief_write(&pages->briefs[place], actor);
    if (pages->deep_briefs)
        brief_write_deep(&pages->deep_briefs[place], &pages->briefs[place], actor, changelist);
    edit.entry->actor = heap_shrink(draft->heap, actor, actor->cls->room, actor->size);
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
    struct actor *actor = begin(draft, identity);
    struct encoded *part = actor->parts;

    actor->born = actor->ruled = unmoved.reading.version = draft->next->frame;
    actor->common = (uint16_t)actor_share(actor, false, 0);
    FOR_EACH_BIT (number, actor->cls->part_set) {
        const struct section *section = section_of_part(actor->cls, number);
        memset(unmoved.reading.gauges, 0, section->gauge_count * sizeof(uint32_t));
        add_encoded(actor, part++, section, state, &unmoved.reading, &unmoved.reading);
    }
    edit.entry->crowds = actor->cls->nearest;
    edit.entry->is_lean = actor->cls->nearest && !actor->cls->has_bulk && !actor->cls->band_count;
    install(draft, edit, actor, NULL);
    set_linger(edit.entry);
}

enum {
    ASSET_CHANGED = 1 << PART_COUNT
};

/* Returns the set of sections that changed, and ASSET_CHANGED. */
static unsigned take_changes(struct changelist *changelist, const struct actor_class *cls,
                             uint64_t frame, struct reader *in)
{
    const struct property *properties = cls->layout->properties;
    unsigned changed = 0, count = read_u16(in), section = 0;
    uint8_t *state = changelist->state;
    uint32_t *gauges = NULL;
    const uint8_t *at = in->at;
    for (; count; count--) {
        const struct property *property = &properties[*at++];
        uint8_t *stored = state + property->offset;
        if (!gauges || property->section != section) {
            section = property->section;
            changed |= 1U << section;
            gauges = history_gauges(&changelist->histories[actor_part_index(cls, section)], frame);
        }
        if (UNLIKELY(property->has_assets))
            changed |= ASSET_CHANGED;
        record_measure(property, stored, at, gauges);
        at += property_copy(property, stored, at) - stored;
    }
    in->at = at;
    return changed;
}

void encode_change(struct draft *draft, struct edit edit, struct changelist *changelist,
                   struct reader *in)
{
    const struct actor *old = edit.entry->actor;
    unsigned changed = take_changes(changelist, old->cls, draft->next->frame, in);
    struct actor *actor = begin(draft, old);
    size_t index = 0;

    FOR_EACH_BIT (number, old->cls->part_set) {
        if (changed >> number & 1) {
            const struct history *history = &changelist->histories[index];
            add_encoded(actor, &actor->parts[index], &old->cls->layout->sections[number],
                        changelist->state, history_oldest(history),
                        history_at(history, READING_NOW));
        } else {
            add_copied(actor, index, old);
        }
        index++;
    }
    install(draft, edit, actor, changelist);
    if (UNLIKELY(changed & ASSET_CHANGED)) {
        struct extras extras = extras_of(edit);
        extras.changed = draft->next->frame;
        encode_extras(draft, edit, &extras);
    }
}

void encode_state(struct draft *draft, struct edit edit, struct changelist *changelist,
                  const uint8_t *state)
{
    const struct section *section =
        edit.entry->actor->cls->layout->sections + THRONG_CONDITION_NONE;
    struct history *history = changelist->histories;
    uint32_t *gauges = history_gauges(history, draft->next->frame);
    const struct reading *then = history_oldest(history);
    struct actor *actor = begin(draft, edit.entry->actor);
    uint8_t *full = (uint8_t *)&actor->parts[1], *delta = full + section->size;

    copy_words(full, state, section->size);
    uint8_t *end = record_advance(section, changelist->state, state, then->gauges, gauges, delta);
    copy_words(changelist->state, state, section->size);
    actor->parts[0] =
        (struct encoded){draft->next->frame, then->version, (uint16_t)(full - (uint8_t *)actor),
                         section->size, (uint16_t)(end - delta)};
    actor->size = (uint16_t)(end - (uint8_t *)actor);
    install(draft, edit, actor, changelist);
}

static void retire_rules(struct draft *draft, const struct rules *rules)
{
    if (rules)
        heap_retire(draft->heap, rules, rules_size(rules->hidden_from_count));
}

void encode_ruling(struct draft *draft, struct edit edit, uint64_t owner, const struct rules *rules)
{
    struct actor *actor = duplicate(draft, edit.entry->actor);
    retire_rules(draft, actor->rules);
    actor->owner = owner;
    actor->rules = rules;
    actor->ruled = draft->next->frame;
    actor->common = (uint16_t)actor_share(actor, false, 0);
    install(draft, edit, actor, NULL);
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
    struct actor *actor = duplicate(draft, edit.entry->actor);
    retire_extras(draft, actor->extras);
    actor->extras = memcpy(heap_alloc(draft->heap, sizeof *extras), extras, sizeof *extras);
    install(draft, edit, actor, NULL);
}

void encode_destroy(struct draft *draft, struct edit edit)
{
    retire_extras(draft, edit.entry->actor->extras);
    retire_rules(draft, edit.entry->actor->rules);
    heap_retire(draft->heap, edit.entry->actor, edit.entry->actor->size);
    edit.entry->actor = NULL;
    const struct open_pages *pages = draft_pages(draft, edit.index);
    struct brief none = {.version = (uint32_t)draft->next->frame};
    pages->briefs[edit.index % PAGE_ENTRIES] = none;
    if (pages->deep_briefs)
        pages->deep_briefs[edit.index % PAGE_ENTRIES] = none;
}
