#include "control/world/sequencer/call_numbers.h"

#include "control/world/sequencer/sequencer.h"
#include "protocol/operation.h"

static uint32_t place_of(const struct call_numbers *numbers, uint64_t series)
{
    uint32_t place = 0;
    while (place < numbers->count && numbers->all[place].series != series)
        place++;
    return place;
}

struct series_count *call_numbers_find(struct call_numbers *numbers, uint64_t series)
{
    uint32_t place = place_of(numbers, series);
    return place < numbers->count ? &numbers->all[place] : NULL;
}

void call_numbers_put(const struct call_numbers *numbers, uint64_t series, struct buffer *out)
{
    uint32_t place = place_of(numbers, series);
    if (place < numbers->count && numbers->all[place].had)
        buffer_advance(out, put_number(entry_begin(out), series, numbers->all[place].had));
}

/* Makes it the first. */
static struct series_count *turn_to(struct call_numbers *numbers, uint64_t series)
{
    struct series_count *found = call_numbers_find(numbers, series);
    struct series_count count = found ? *found : (struct series_count){.series = series};
    if (!found) {
        numbers->count += numbers->count < MAX_SERIES;
        found = &numbers->all[numbers->count - 1];
    }
    memmove(numbers->all + 1, numbers->all, (size_t)(found - numbers->all) * sizeof count);
    numbers->all[0] = count;
    return numbers->all;
}

void call_numbers_begin(struct call_numbers *numbers, struct buffer *entries)
{
    numbers->entries = entries;
    numbers->is_numbered = numbers->has_repeat = numbers->all_lack = false;
    numbers->repeated = numbers->foreign = numbers->lacking.size = 0;
}

/* So a simulation that has no count has made no commit in this life. */
void call_numbers_finish(struct call_numbers *numbers, const struct source *source)
{
    if (source->name[0])
        turn_to(numbers, source->series ?: source->instance);
}

/* The frame ----------------------------------------------------------------------------------- */

static void enter_number(struct call_numbers *numbers, uint64_t had, bool is_for_edges)
{
    if (numbers->role != NUMBERING_ORIGIN)
        return;
    uint8_t *at = put_u8(entry_begin(numbers->entries), ENTRY_NUMBER);
    at = put_u64(put_u64(at, numbers->all[0].series), had);
    buffer_advance(numbers->entries, put_u8(at, is_for_edges));
}

static bool is_foreign(const struct call_numbers *numbers)
{
    return numbers->last <= numbers->foreign;
}

static void lapse(struct call_numbers *numbers, enum lapse whose, uint64_t client_id)
{
    if (numbers->role == NUMBERING_ORIGIN) {
        uint8_t *at = put_u8(entry_begin(numbers->entries), ENTRY_LAPSE);
        buffer_advance(numbers->entries, put_u64(put_u8(at, whose), client_id));
    }
    if (is_foreign(numbers))
        return;
    numbers->all_lack |= whose == LAPSE_ANYBODY;
    if (whose == LAPSE_OWNER)
        must(buffer_append(&numbers->lacking, &client_id, sizeof client_id));
}

/* Operations ---------------------------------------------------------------------------------- */

static void take_number(struct call_numbers *numbers, uint64_t series, uint64_t had)
{
    /* What it sent to an earlier life was for connections that ended with that, or are edges'. */
    bool is_stranger = !call_numbers_find(numbers, series);
    struct series_count *count = turn_to(numbers, series);
    numbers->foreign = is_stranger ? numbers->repeated : 0;
    numbers->last = had;
    count->has_returned |= is_stranger && numbers->has_repeat;
    count->settled = min_u64(count->settled, had); /* a SETTLED may have gone with its stream */
    if (had <= count->had)
        return;
    numbers->all_lack |= had > numbers->foreign;
    count->had = had;
    enter_number(numbers, had, false);
}

/* False if this world has had it. */
static bool take_next(struct call_numbers *numbers)
{
    if (++numbers->last <= numbers->all[0].had)
        return false;
    enter_number(numbers, numbers->all[0].had++, is_foreign(numbers));
    return true;
}

/* A recording has the numbers of others, which mean nothing when it is played. */
static bool is_own(const struct source *source, uint64_t series)
{
    return source->name[0] && series && (series == source->instance || series == source->series);
}

void call_numbers_apply(struct call_numbers *numbers, struct source *source,
                        const struct operation *operation)
{
    if (operation->type == OPERATION_REPEAT) {
        source->series = operation->series;
        numbers->has_repeat = true;
        numbers->repeated = operation->value;
    } else if (operation->type == OPERATION_LAPSE) {
        if (numbers->is_numbered && take_next(numbers))
            lapse(numbers, operation->which, operation->client_id);
    } else {
        numbers->is_numbered = numbers->role == NUMBERING_EDGE || is_own(source, operation->series);
        if (!numbers->is_numbered)
            return;
        source->series = operation->series;
        take_number(numbers, operation->series, operation->value);
    }
}

static void turn_to_own(struct call_numbers *numbers, uint64_t foreign)
{
    numbers->last = turn_to(numbers, numbers->own_series)->had;
    numbers->foreign = foreign;
}

void call_numbers_tell_edges_of_loss(struct call_numbers *numbers, uint64_t client_id)
{
    turn_to_own(numbers, UINT64_MAX);
    take_next(numbers);
    lapse(numbers, LAPSE_OWNER, client_id);
}

bool call_numbers_take_call(struct call_numbers *numbers, bool has_actor)
{
    if (!numbers->is_numbered) {
        if (numbers->role != NUMBERING_ORIGIN || !has_actor)
            return has_actor;
        turn_to_own(numbers, 0);
    }
    if (!take_next(numbers))
        return false;
    /* A call on an actor that is gone is for nobody, unless another world has delivered it. */
    bool is_second_hand = numbers->role == NUMBERING_EDGE || is_foreign(numbers);
    if (!has_actor)
        lapse(numbers, is_second_hand ? LAPSE_ANYBODY : LAPSE_NOBODY, THRONG_NO_CLIENT);
    return has_actor && (numbers->role == NUMBERING_ORIGIN || !is_foreign(numbers));
}
