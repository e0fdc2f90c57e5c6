#include "control/world/sequencer/tallies.h"

#include "control/world/sequencer/sequencer.h"
#include "protocol/operation.h"

static uint32_t place_of(const struct tallies *tallies, uint64_t series)
{
    uint32_t place = 0;
    while (place < tallies->count && tallies->all[place].series != series)
        place++;
    return place;
}

struct tally *tallies_find(struct tallies *tallies, uint64_t series)
{
    uint32_t place = place_of(tallies, series);
    return place < tallies->count ? &tallies->all[place] : NULL;
}

void tallies_put(const struct tallies *tallies, uint64_t series, struct buffer *out)
{
    uint32_t place = place_of(tallies, series);
    if (place < tallies->count && tallies->all[place].had)
        buffer_advance(out, put_number(entry_begin(out), series, tallies->all[place].had));
}

/* Makes it the first. */
static struct tally *turn_to(struct tallies *tallies, uint64_t series)
{
    struct tally *found = tallies_find(tallies, series);
    struct tally tally = found ? *found : (struct tally){.series = series};
    if (!found) {
        tallies->count += tallies->count < MAX_TALLIES;
        found = &tallies->all[tallies->count - 1];
    }
    memmove(tallies->all + 1, tallies->all, (size_t)(found - tallies->all) * sizeof tally);
    tallies->all[0] = tally;
    return tallies->all;
}

void tallies_begin(struct tallies *tallies, struct buffer *entries)
{
    tallies->entries = entries;
    tallies->is_numbered = tallies->has_repeat = tallies->all_lack = false;
    tallies->repeated = tallies->foreign = tallies->lacking.size = 0;
}

/* So a simulation that has no tally has made no commit in this life. */
void tallies_finish(struct tallies *tallies, const struct source *source)
{
    if (source->name[0])
        turn_to(tallies, source->series ?: source->instance);
}

/* The frame ----------------------------------------------------------------------------------- */

static void enter_number(struct tallies *tallies, uint64_t had, bool is_for_edges)
{
    if (tallies->role != NUMBERING_ORIGIN)
        return;
    uint8_t *at = put_u8(entry_begin(tallies->entries), ENTRY_NUMBER);
    at = put_u64(put_u64(at, tallies->all[0].series), had);
    buffer_advance(tallies->entries, put_u8(at, is_for_edges));
}

static bool is_foreign(const struct tallies *tallies)
{
    return tallies->last <= tallies->foreign;
}

static void lapse(struct tallies *tallies, enum lapse whose, uint64_t client_id)
{
    if (tallies->role == NUMBERING_ORIGIN) {
        uint8_t *at = put_u8(entry_begin(tallies->entries), ENTRY_LAPSE);
        buffer_advance(tallies->entries, put_u64(put_u8(at, whose), client_id));
    }
    if (is_foreign(tallies))
        return;
    tallies->all_lack |= whose == LAPSE_ANYBODY;
    if (whose == LAPSE_OWNER)
        must(buffer_append(&tallies->lacking, &client_id, sizeof client_id));
}

/* Operations ---------------------------------------------------------------------------------- */

static void take_number(struct tallies *tallies, uint64_t series, uint64_t had)
{
    /* What it sent to an earlier life was for connections that ended with that, or are edges'. */
    bool is_stranger = !tallies_find(tallies, series);
    struct tally *tally = turn_to(tallies, series);
    tallies->foreign = is_stranger ? tallies->repeated : 0;
    tallies->last = had;
    tally->has_returned |= is_stranger && tallies->has_repeat;
    tally->settled = min_u64(tally->settled, had); /* a SETTLED may have gone with its stream */
    if (had <= tally->had)
        return;
    tallies->all_lack |= had > tallies->foreign;
    tally->had = had;
    enter_number(tallies, had, false);
}

/* False if this world has had it. */
static bool take_next(struct tallies *tallies)
{
    if (++tallies->last <= tallies->all[0].had)
        return false;
    enter_number(tallies, tallies->all[0].had++, is_foreign(tallies));
    return true;
}

/* A recording has the numbers of others, which mean nothing when it is played. */
static bool is_own(const struct source *source, uint64_t series)
{
    return source->name[0] && series && (series == source->instance || series == source->series);
}

void tallies_apply(struct tallies *tallies, struct source *source,
                   const struct operation *operation)
{
    if (operation->type == OPERATION_REPEAT) {
        source->series = operation->series;
        tallies->has_repeat = true;
        tallies->repeated = operation->value;
    } else if (operation->type == OPERATION_LAPSE) {
        if (tallies->is_numbered && take_next(tallies))
            lapse(tallies, operation->which, operation->client_id);
    } else {
        tallies->is_numbered = tallies->role == NUMBERING_EDGE || is_own(source, operation->series);
        if (!tallies->is_numbered)
            return;
        source->series = operation->series;
        take_number(tallies, operation->series, operation->value);
    }
}

static void turn_to_own(struct tallies *tallies, uint64_t foreign)
{
    tallies->last = turn_to(tallies, tallies->own_series)->had;
    tallies->foreign = foreign;
}

void tallies_tell_edges_of_loss(struct tallies *tallies, uint64_t client_id)
{
    turn_to_own(tallies, UINT64_MAX);
    take_next(tallies);
    lapse(tallies, LAPSE_OWNER, client_id);
}

bool tallies_take_call(struct tallies *tallies, bool has_actor)
{
    if (!tallies->is_numbered) {
        if (tallies->role != NUMBERING_ORIGIN || !has_actor)
            return has_actor;
        turn_to_own(tallies, 0);
    }
    if (!take_next(tallies))
        return false;
    /* A call on an actor that is gone is for nobody, unless another world has delivered it. */
    bool is_second_hand = tallies->role == NUMBERING_EDGE || is_foreign(tallies);
    if (!has_actor)
        lapse(tallies, is_second_hand ? LAPSE_ANYBODY : LAPSE_NOBODY, THRONG_NO_CLIENT);
    return has_actor && (tallies->role == NUMBERING_ORIGIN || !is_foreign(tallies));
}
