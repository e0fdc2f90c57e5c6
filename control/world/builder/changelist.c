#include "control/world/builder/changelist.h"

#include "protocol/schema/record.h"

enum {
    READINGS = DELTA_CHANGES + 1,
    MAX_ACTOR_BYTES = CONDITION_COUNT * (MAX_CORE_BYTES + MAX_DELTA_BYTES),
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
        size += READINGS * reading_size(&layout->sections[section]);
    return size;
}

static struct reading *reading_before(const struct history *history, unsigned changes)
{
    size_t at = history->newest + (history->newest < changes ? READINGS : 0) - changes;
    return (struct reading *)(history->readings + at * history->reading_size);
}

struct changelist *changelist_create(struct heap *heap, const struct actor *actor)
{
    const struct throng_class *layout = actor->cls->layout;
    size_t size = changelist_size(layout);
    struct changelist *changelist = memset(heap_alloc(heap, size), 0, size);
    changelist->state = (uint8_t *)(changelist + 1);

    uint8_t *readings = changelist->state + round_up(layout->state_size, 8);
    FOR_EACH_BIT (number, layout->section_set) {
        const struct section *section = &layout->sections[number];
        const struct encoded *encoded = &actor->sections[number];
        struct history *history = &changelist->histories[number];
        *history = (struct history){readings, (uint16_t)reading_size(section), .count = 1};
        readings += (size_t)READINGS * history->reading_size;
        reading_before(history, 0)->version = encoded->version;

        struct reader full = reader_of(actor->bytes + encoded->at, encoded->full_size);
        bool restored = record_read_full(section, changelist->state, &full);
        assert(restored);
    }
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

static size_t actor_size(const struct actor *actor)
{
    const struct encoded *last = &actor->sections[CONDITION_COUNT - 1];
    return sizeof *actor + last->at + last->full_size + last->delta_size;
}

static uint8_t *encode_section(struct actor *actor, size_t number, const uint8_t *state,
                               const struct reading *then, const struct reading *now, uint8_t *at)
{
    const struct section *section = &actor->cls->layout->sections[number];
    uint8_t *delta = record_write_full(section, state, at);
    uint8_t *end = record_write_delta(section, state, then->gauges, now->gauges, delta);
    actor->sections[number] = (struct encoded){
        .version = now->version,
        .since = then->version,
        .at = (uint16_t)(at - actor->bytes),
        .full_size = (uint16_t)(delta - at),
        .delta_size = (uint16_t)(end - delta),
    };
    return end;
}

static uint8_t *copy_section(struct actor *actor, size_t number, const struct actor *old,
                             uint8_t *at)
{
    const struct encoded *encoded = &old->sections[number];
    actor->sections[number].at = (uint16_t)(at - actor->bytes);
    return put_bytes(at, old->bytes + encoded->at, encoded->full_size + encoded->delta_size);
}

static void install(struct draft *draft, struct edit edit, const struct actor *scratch)
{
    const struct actor *old = edit.entry->actor;
    if (old)
        heap_retire(draft->heap, old, actor_size(old));
    size_t size = actor_size(scratch);
    edit.entry->actor = memcpy(heap_alloc(draft->heap, size), scratch, size);

    struct brief *brief = edit.brief;
    const struct encoded *shared = &scratch->sections[THRONG_CONDITION_NONE];
    uint64_t version = max_u64(shared->version, scratch->ruled);
    uint64_t reach = version - max_u64(shared->since, scratch->ruled);
    bool is_short = shared->delta_size <= sizeof brief->delta;
    memcpy(brief->delta, scratch->bytes + shared->at + shared->full_size, sizeof brief->delta);
    brief->delta_size = (uint8_t)shared->delta_size;
    brief->reach = is_short ? (uint8_t)min_u64(reach, UINT8_MAX) : 0;
    brief->version = (uint32_t)version;
}

void encode_spawn(struct draft *draft, struct edit edit, const struct actor *identity,
                  const uint8_t *state)
{
    const struct throng_class *layout = identity->cls->layout;
    union {
        struct reading reading;
        uint8_t room[sizeof(struct reading) + MAX_GAUGES * sizeof(uint32_t)];
    } unmoved;
    union scratch scratch;

    scratch.actor = *identity;
    scratch.actor.born = scratch.actor.ruled = unmoved.reading.version = draft->next->frame;
    uint8_t *at = scratch.actor.bytes;
    for (size_t number = 0; number < CONDITION_COUNT; number++) {
        memset(unmoved.reading.gauges, 0, layout->sections[number].gauge_count * sizeof(uint32_t));
        at = encode_section(&scratch.actor, number, state, &unmoved.reading, &unmoved.reading, at);
    }
    install(draft, edit, &scratch.actor);
}

/* Returns the set of sections that changed. */
static unsigned take_changes(struct changelist *changelist, const struct throng_class *layout,
                             uint64_t frame, struct reader *in)
{
    unsigned changed = 0, count = read_u16(in);
    const uint8_t *at = in->at;
    for (; count; count--) {
        const struct property *property = &layout->properties[*at++];
        uint8_t *stored = changelist->state + property->offset;
        record_measure(property, stored, at,
                       gauges_in(&changelist->histories[property->section], frame));
        at += property_copy(property, stored, at) - stored;
        changed |= 1U << property->section;
    }
    in->at = at;
    return changed;
}

void encode_change(struct draft *draft, struct edit edit, struct changelist *changelist,
                   struct reader *in)
{
    const struct actor *old = edit.entry->actor;
    unsigned changed = take_changes(changelist, old->cls->layout, draft->next->frame, in);
    union scratch scratch;

    scratch.actor = *old;
    uint8_t *at = scratch.actor.bytes;
    for (size_t number = 0; number < CONDITION_COUNT; number++) {
        const struct history *history = &changelist->histories[number];
        if (changed >> number & 1)
            at = encode_section(&scratch.actor, number, changelist->state,
                                reading_before(history, history->count - 1U),
                                reading_before(history, 0), at);
        else
            at = copy_section(&scratch.actor, number, old, at);
    }
    install(draft, edit, &scratch.actor);
}

void encode_ruling(struct draft *draft, struct edit edit, uint64_t owner)
{
    union scratch scratch;
    memcpy(&scratch, edit.entry->actor, actor_size(edit.entry->actor));
    scratch.actor.owner = owner;
    scratch.actor.ruled = draft->next->frame;
    install(draft, edit, &scratch.actor);
}

void encode_destroy(struct draft *draft, struct edit edit)
{
    heap_retire(draft->heap, edit.entry->actor, actor_size(edit.entry->actor));
    edit.entry->actor = NULL;
    *edit.brief = (struct brief){.version = (uint32_t)draft->next->frame};
}
