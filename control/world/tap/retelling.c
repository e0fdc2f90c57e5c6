#include "control/world/tap/retelling.h"

#include "control/world/tap/admissions.h"
#include "control/world/tap/describe.h"

/* Values -------------------------------------------------------------------------------------- */

static void retell_spawn(struct retelling *retelling, uint32_t index, struct reader *in)
{
    struct pen *pen = &retelling->pen;
    const struct tracked *actor = &pen->sequencer->actors[index];
    const struct throng_class *layout = pen_layout(pen, index);
    uint8_t state[MAX_CORE_BYTES];

    read_span(in, 8 + 2 + 8); /* its NetGUID, class and owner, which the sequencer has too */
    for (uint32_t i = 0; i < layout->property_count; i++) {
        const struct property *property = &layout->properties[i];
        if (!property->bulk)
            property_copy(property, state + property->offset,
                          read_span(in, property_size(property, in->at)));
    }
    pen->out = retelling->spawns;
    describe_spawn(pen, index);
    if (tracked_is_level(actor))
        return;
    pen->out = retelling->initial;
    pen_differences(pen, index, layout->defaults, state);
    if (!keeps_initial(actor, layout))
        return;
    pen->out = retelling->rest;
    pen_mark(pen, OPERATION_FIX_INITIAL, index);
    /* The frame has all of its present items, but does not say which initial ones are gone. */
    for (uint32_t i = 0; i < layout->bulk_count; i++)
        if (layout->bulk[i]->key && layout->bulk[i]->section == THRONG_CONDITION_INITIAL_OR_OWNER)
            pen_reset_items(pen, index, (uint8_t)(layout->bulk[i] - layout->properties));
}

static void retell_change(struct pen *pen, uint32_t index, struct reader *in)
{
    const struct throng_class *layout = pen_layout(pen, index);
    struct writing writing = pen_open_write(pen, index);
    unsigned left = read_u16(in);
    const uint8_t *at = in->at;
    for (; left; left--)
        at += 1 + pen_value(pen, &writing, layout, at[0], at + 1);
    in->at = at;
    pen_close_write(pen, writing);
}

/* A compact actor's one full record is its state. */
static void retell_state(struct pen *pen, uint32_t index, struct reader *in)
{
    const struct throng_class *layout = pen_layout(pen, index);
    const uint8_t *state = read_span(in, padded_to_words(layout->state_size));
    const struct actor *shown = snapshot_actor(pen->snapshot, index);
    if (LIKELY(shown))
        pen_differences(pen, index, actor_full_record(shown, shown->parts), state);
    else
        pen_core(pen, index, state);
}

/* Entries ------------------------------------------------------------------------------------- */

static void retell_rare(struct pen *pen, enum entry_type type, uint32_t index, struct reader *in)
{
    if (type == ENTRY_OWNER) {
        read_u64(in);
        pen_owner(pen, index);
    } else if (type == ENTRY_TRAIT) {
        uint8_t trait = read_u8(in);
        pen_trait(pen, index, trait, read_u64(in));
    } else if (type == ENTRY_HIDE) {
        uint64_t client_id = read_u64(in);
        pen_hide(pen, index, client_id, read_u8(in));
    } else if (type == ENTRY_CALL) {
        uint8_t rpc = read_u8(in);
        uint32_t size = read_u32(in);
        pen_call(pen, index, rpc, read_span(in, size), size);
    } else {
        pen_mark(pen, type == ENTRY_SLEEP ? OPERATION_SLEEP : OPERATION_FORCE_UPDATE, index);
    }
}

static void retell_setting(struct pen *pen, enum entry_type type, struct reader *in)
{
    uint64_t client_id = read_u64(in);
    uint8_t which = read_u8(in);
    if (type == ENTRY_VIEW_ACTOR) {
        pen_view_actor(pen, client_id, which, read_u32(in));
    } else if (type == ENTRY_CLIENT_TRAIT) {
        pen_client_trait(pen, client_id, which, read_u64(in));
    } else {
        double point[4];
        read_bytes(in, point, sizeof point);
        pen_view_point(pen, client_id, which, point);
    }
}

static void retell_numbering(struct pen *pen, enum entry_type type, struct reader *in)
{
    uint8_t *at = entry_begin(pen->out);
    if (type == ENTRY_LAPSE) {
        enum lapse whose = read_u8(in);
        pen_close(pen, put_lapse(at, whose, read_u64(in)));
        return;
    }
    uint64_t series = read_u64(in);
    pen_close(pen, put_number(at, series, read_u64(in)));
    read_u8(in);
}

static void retell_class(struct pen *pen, struct reader *in)
{
    pen_declare_class(pen, (uint32_t)(read_u64(in) / 2));
    read_span(in, read_u32(in));
}

static void retell_asset(struct pen *pen, struct reader *in)
{
    size_t size = read_u8(in);
    pen_declare_asset(pen, (const char *)read_span(in, size), size);
}

/* The sizes of the entries that are about a connection, or that are told in another way. */
static const uint8_t passed_over[] = {
    [ENTRY_PLACEMENT] = 4 + 8 + 8 + 4,
    [ENTRY_SUBOBJECT] = 4 + 4,
    [ENTRY_LEVEL] = 8 + 8 + 1 + 2 + 8 + 8,
    [ENTRY_WORLD] = 8,
    [ENTRY_TEAR_OFF] = 4,
    [ENTRY_DESTROY] = 4,
};

/* It has no default, so that the compiler names a type that is added and not handled here. */
static void retell_entry(struct retelling *retelling, struct reader *in)
{
    struct pen *pen = &retelling->pen;
    enum entry_type type = read_u8(in);
    pen->out = retelling->rest;
    switch (type) {
    case ENTRY_STATE:
        retell_state(pen, read_u32(in), in);
        break;
    case ENTRY_CHANGE:
        retell_change(pen, read_u32(in), in);
        break;
    case ENTRY_SPAWN:
        retell_spawn(retelling, read_u32(in), in);
        break;
    case ENTRY_BULK:
        retell_bulk(retelling, read_u32(in), in);
        break;
    case ENTRY_OWNER:
    case ENTRY_TRAIT:
    case ENTRY_HIDE:
    case ENTRY_CALL:
    case ENTRY_SLEEP:
    case ENTRY_URGE:
        retell_rare(pen, type, read_u32(in), in);
        break;
    case ENTRY_VIEW_ACTOR:
    case ENTRY_VIEW_POINT:
    case ENTRY_CLIENT_TRAIT:
        pen->out = retelling->spawns;
        retell_setting(pen, type, in);
        break;
    case ENTRY_ADMIT:
        pen->out = retelling->spawns;
        admissions_retell(pen, in);
        break;
    case ENTRY_NUMBER:
    case ENTRY_LAPSE:
        retell_numbering(pen, type, in);
        break;
    case ENTRY_CLASS:
        retell_class(pen, in);
        break;
    case ENTRY_ASSET:
        retell_asset(pen, in);
        break;
    case ENTRY_PLACEMENT:
    case ENTRY_SUBOBJECT:
    case ENTRY_LEVEL:
    case ENTRY_WORLD:
    case ENTRY_TEAR_OFF:
    case ENTRY_DESTROY:
        read_span(in, passed_over[type]);
    }
}

/* An actor takes its children along, so one that ends in another way must go before it. */
static void retell_endings(struct pen *pen)
{
    const struct tracked *actors = pen->sequencer->actors;
    const struct indices *ended = &pen->sequencer->ended;
    for (enum rank rank = RANK_COUNT; rank--;) {
        for (uint32_t i = 0; i < ended->count; i++) {
            const struct tracked *actor = &actors[ended->items[i]];
            if (rank_of(actor) != rank)
                continue;
            const struct tracked *outer = rank == RANK_FREE ? NULL : &actors[actor->annex->outer];
            if (!outer || !outer->destroyed || outer->torn_off != actor->torn_off)
                pen_mark(pen, actor->torn_off ? OPERATION_TEAR_OFF : OPERATION_DESTROY,
                         ended->items[i]);
            /* To end razes a placement, unless a WHOLE commit has its level state otherwise. */
            uint32_t placement = rank == RANK_PLACED ? actor->annex->placement - 1 : 0;
            if (rank == RANK_PLACED && !outer->destroyed)
                retell_revivals(pen, actor->annex->outer, placement / 64 * 64,
                                bit_at(placement % 64));
        }
    }
}

static struct reader end_of(const struct buffer *buffer, size_t start)
{
    return buffer->data ? reader_of(buffer->data + start, buffer->size - start)
                        : (struct reader){0};
}

static void retell_entries(struct retelling *retelling)
{
    const struct buffer *frame = &retelling->pen.sequencer->frame;
    struct reader in = end_of(frame, FRAME_HEADER_BYTES);
    while (reader_left(&in)) {
        const uint8_t *entry = in.at;
        size_t spawns = retelling->spawns->size, rest = retelling->rest->size;
        retell_entry(retelling, &in);
        if (retelling->gist)
            gist_note(retelling->gist, &retelling->pen, entry,
                      (struct retold){end_of(retelling->spawns, spawns),
                                      .rest = end_of(retelling->rest, rest)});
    }
    assert(!in.failed);
}

void retell_frame(struct retelling *retelling)
{
    struct pen *pen = &retelling->pen;
    retelling->initial->size = retelling->rest->size = 0;
    if (retelling->gist)
        gist_begin(retelling->gist, retelling->spawns);
    retell_entries(retelling);

    pen->out = retelling->spawns;
    must(buffer_append(pen->out, retelling->initial->data, retelling->initial->size));
    must(buffer_append(pen->out, retelling->rest->data, retelling->rest->size));
    size_t endings = pen->out->size;
    retell_endings(pen);
    pen_due(pen);
    if (retelling->gist)
        gist_finish(retelling->gist, (struct retold){.initial = end_of(retelling->initial, 0),
                                                     .rest = end_of(pen->out, endings)});
}
