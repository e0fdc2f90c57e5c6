/* An edge follows the origin's frames, and after a gap it catches up from a portrait. */
#include <stdlib.h>

#include "control/cluster/frames/letters.h"
#include "control/world/heap.h"
#include "control/world/mirror.h"
#include "control/world/roll.h"
#include "protocol/base/error.h"
#include "protocol/base/queue.h"

enum {
    MAX_HELD_BYTES = 64 << 20 /* beyond it the oldest go, which makes a gap */
};

struct edge {
    struct cluster *cluster;
    struct world *world;
    struct progress *progress;
    struct term *term;      /* or NULL */
    uint64_t life;          /* of the origin whose frames the world has, or 0 */
    struct buffer names;    /* of that one's simulations */
    struct byte_queue held; /* bulletins that cannot be applied yet, each after a u32 size */
    bool has_missed;        /* and no bulletin has come since, to show whether that matters */
    bool has_asked_for_frame;
    bool is_unfit;
};

static uint64_t now_us(const struct edge *edge)
{
    return cluster_now(edge->cluster).us;
}

static void ask_for_portrait(struct edge *edge)
{
    bool is_same = edge->life == term_life(edge->term);
    uint64_t lacks_after = is_same ? edge->progress->frame : edge->life ? 0 : LACKS_NOTHING;
    size_t size = is_same ? 0 : edge->names.size;
    uint8_t *at = term_begin_letter(edge->term, LETTER_PORTRAIT_WANTED, 8 + 8 + size);
    at = put_u64(put_u64(at, world_snapshot(edge->world)->frame), lacks_after);
    term_post(edge->term, put_bytes(at, edge->names.data, size));
    edge->progress->is_serving = edge->has_missed = false;
}

static void cut_off(struct edge *edge, const char *why)
{
    uint32_t count = world_dismiss_own(edge->world, THRONG_DISCONNECT_CUT_OFF);
    cluster_counts(edge->cluster)->clients_cut_off += count;
    if (count)
        cluster_report(edge->cluster, NEWS_TROUBLE, "%u clients must join again: %s", count, why);
}

/* Only a frame that was refused can be made up for. */
static void fail(struct edge *edge, enum mirror_outcome outcome, const struct throng_error *error)
{
    edge->is_unfit = outcome == MIRROR_UNFIT;
    edge->progress->is_serving = false;
    cluster_report(edge->cluster, edge->is_unfit ? NEWS_FATAL : NEWS_TROUBLE,
                   "cannot follow the origin's world: %s", error->message);
    if (outcome == MIRROR_REFUSED)
        return;
    cut_off(edge, "they may lack a call");
    edge->life = 0;
}

static enum mirror_outcome take_preface(struct edge *edge, struct reader passage,
                                        struct told_frame *frame, struct throng_error *error)
{
    enum mirror_outcome outcome = mirror_take_preface(edge->world, &passage, error);
    if (outcome != MIRROR_APPLIED || (told_frame_read(&passage, frame) && !reader_left(&passage)))
        return outcome;
    error_set(error, THRONG_INVALID, "a frame is malformed");
    return MIRROR_REFUSED;
}

static void note_frame(struct edge *edge)
{
    edge->progress->frame = world_snapshot(edge->world)->frame;
    edge->has_asked_for_frame = false;
}

/* Bulletins ----------------------------------------------------------------------------------- */

static enum mirror_outcome take_passage(struct edge *edge, uint64_t world_id, struct reader passage,
                                        struct throng_error *error)
{
    struct told_frame frame;
    enum mirror_outcome outcome = take_preface(edge, passage, &frame, error);
    if (outcome != MIRROR_APPLIED)
        return outcome;
    if (frame.number <= edge->progress->frame || mirror_is_foreign(edge->world, world_id)) {
        error_set(error, THRONG_INVALID, "a frame has the wrong number or world id");
        return MIRROR_REFUSED;
    }
    mirror_adopt(edge->world, world_id, now_us(edge));
    return mirror_take_frame(edge->world, &frame, now_us(edge), error);
}

static void take_bulletin(struct edge *edge, struct reader bulletin)
{
    uint64_t world_id = read_u64(&bulletin), previous = read_u64(&bulletin);
    if (previous < edge->progress->frame)
        return; /* the portrait had it */
    if (previous > edge->progress->frame) {
        ask_for_portrait(edge);
        return;
    }
    struct throng_error error;
    enum mirror_outcome outcome = take_passage(edge, world_id, bulletin, &error);
    if (outcome == MIRROR_APPLIED) {
        note_frame(edge);
        return;
    }
    fail(edge, outcome, &error);
    if (!edge->is_unfit)
        ask_for_portrait(edge);
}

static bool can_take_bulletin(const struct edge *edge)
{
    return edge->progress->is_serving && !world_is_backed_up(edge->world);
}

static struct reader first_held(const struct edge *edge)
{
    const uint8_t *front = byte_queue_front(&edge->held);
    return reader_of(front + sizeof(uint32_t), load_uint(front, sizeof(uint32_t)));
}

static void drop_first_held(struct edge *edge)
{
    struct reader first = first_held(edge);
    byte_queue_take(&edge->held, sizeof(uint32_t) + reader_left(&first));
}

static void take_held(struct edge *edge)
{
    while (byte_queue_size(&edge->held) && can_take_bulletin(edge)) {
        take_bulletin(edge, first_held(edge));
        drop_first_held(edge);
    }
    if (!byte_queue_size(&edge->held))
        buffer_free(&edge->held.buffer);
}

static void on_bulletin(void *context, struct reader bulletin, bool follows)
{
    (void)follows; /* its head says more: whether what was lost is in the last portrait */
    struct edge *edge = context;
    edge->has_missed = false;
    if (!byte_queue_size(&edge->held) && can_take_bulletin(edge)) {
        take_bulletin(edge, bulletin);
        return;
    }
    size_t size = reader_left(&bulletin);
    while (byte_queue_size(&edge->held) && byte_queue_size(&edge->held) + size > MAX_HELD_BYTES)
        drop_first_held(edge);
    uint8_t *at = must_have(buffer_reserve(&edge->held.buffer, sizeof(uint32_t) + size));
    buffer_advance(&edge->held.buffer, put_bytes(put_u32(at, (uint32_t)size), bulletin.at, size));
}

static void on_missed(void *context)
{
    ((struct edge *)context)->has_missed = true;
}

/* Portraits ----------------------------------------------------------------------------------- */

static void take_gists(struct edge *edge, struct reader gists)
{
    struct throng_error error = {.message = "a gist is malformed"};
    for (struct told_frame gist; reader_left(&gists);) {
        if (!told_frame_read(&gists, &gist) ||
            mirror_take_frame(edge->world, &gist, now_us(edge), &error) != MIRROR_APPLIED) {
            cut_off(edge, error.message);
            return;
        }
    }
}

static enum mirror_outcome catch_up(struct edge *edge, uint64_t world_id, struct reader gists,
                                    const struct told_frame *portrait, struct throng_error *error)
{
    struct world *world = edge->world;
    bool is_foreign = mirror_is_foreign(world, world_id);
    if (is_foreign)
        cut_off(edge, "the origin has another world");
    mirror_cover(world);
    mirror_adopt(world, world_id, now_us(edge));
    if (!is_foreign)
        take_gists(edge, gists);
    enum mirror_outcome outcome = mirror_take_frame(world, portrait, now_us(edge), error);
    mirror_uncover(world);
    return outcome == MIRROR_REFUSED ? MIRROR_ASTRAY : outcome;
}

static bool take_portrait(struct edge *edge, struct reader letter)
{
    uint64_t world_id = read_u64(&letter);
    size_t size = read_u32(&letter);
    const uint8_t *gists = read_span(&letter, size);
    if (letter.failed || edge->progress->is_serving || edge->is_unfit)
        return false;
    if (edge->life != term_life(edge->term)) {
        mirror_change_original(edge->world);
        edge->life = 0;
    }

    struct throng_error error;
    struct told_frame portrait;
    enum mirror_outcome outcome = take_preface(edge, letter, &portrait, &error);
    if (outcome == MIRROR_APPLIED)
        outcome = catch_up(edge, world_id, reader_of(gists, size), &portrait, &error);
    if (outcome != MIRROR_APPLIED) {
        fail(edge, outcome, &error);
        if (!edge->is_unfit)
            ask_for_portrait(edge);
        return true;
    }
    edge->life = term_life(edge->term);
    edge->progress->is_serving = true;
    cluster_counts(edge->cluster)->portraits++;
    note_frame(edge);
    take_held(edge);
    return true;
}

/* The office ---------------------------------------------------------------------------------- */

static bool on_letter(void *context, struct term *term, uint8_t type, struct reader fields)
{
    (void)term;
    struct edge *edge = context;
    if (type == LETTER_PORTRAIT)
        return take_portrait(edge, fields);
    if (type != LETTER_SIMULATIONS || !names_are_valid(fields))
        return false;
    edge->names.size = 0;
    must(buffer_append(&edge->names, fields.at, reader_left(&fields)));
    return true;
}

static void on_poll(void *context, struct instant now)
{
    struct edge *edge = context;
    take_held(edge);
    if (!can_take_bulletin(edge))
        return;
    if (edge->has_missed) {
        ask_for_portrait(edge);
    } else if (!edge->has_asked_for_frame && world_wants_frame(edge->world, now.us)) {
        term_post(edge->term, term_begin_letter(edge->term, LETTER_FRAME_WANTED, 0));
        edge->has_asked_for_frame = true;
    }
}

static void on_met(void *context, struct term *term, bool is_same_origin)
{
    struct edge *edge = context;
    edge->term = term;
    if (!is_same_origin && edge->life == term_life(term))
        edge->progress->frame = world_snapshot(edge->world)->frame; /* another came between */
    if (!edge->is_unfit)
        ask_for_portrait(edge);
}

static void on_parted(void *context, struct term *term)
{
    (void)term;
    struct edge *edge = context;
    edge->term = NULL;
    edge->progress->is_serving = false;
    buffer_free(&edge->held.buffer);
    edge->held.taken = 0;
}

static void *on_open(struct cluster *cluster)
{
    struct edge *edge = must_have(calloc(1, sizeof *edge));
    edge->cluster = cluster;
    edge->world = cluster_config(cluster)->world;
    edge->progress = cluster_progress(cluster);
    mirror_open(edge->world);
    return edge;
}

static void on_close(void *context)
{
    struct edge *edge = context;
    mirror_close(edge->world);
    buffer_free(&edge->names);
    buffer_free(&edge->held.buffer);
    free(edge);
}

const struct office edge_frames_office = {
    .open = on_open,
    .close = on_close,
    .met = on_met,
    .read = on_letter,
    .parted = on_parted,
    .bulletin = on_bulletin,
    .missed = on_missed,
    .poll = on_poll,
};
