/* An edge applies the origin's frames in turn, and holds those that it cannot apply yet. */
#include "control/cluster/frames/edge.h"

#include <stdlib.h>

#include "control/world/heap.h"
#include "protocol/base/error.h"

enum {
    FIRST_HELD_BYTES = 64 << 20,
    MOST_DOUBLINGS = 4,
};

/* Bulletins ----------------------------------------------------------------------------------- */

static enum mirror_outcome take_passage(struct edge *edge, uint64_t world_id, struct reader passage,
                                        struct throng_error *error)
{
    struct told_frame frame;
    enum mirror_outcome outcome = mirror_read_passage(edge->world, passage, &frame, error);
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
        catch_up_ask(edge);
        return;
    }
    struct throng_error error;
    enum mirror_outcome outcome = take_passage(edge, world_id, bulletin, &error);
    if (outcome == MIRROR_APPLIED)
        note_frame(edge);
    else
        catch_up_after(edge, outcome, &error);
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

static size_t most_held_bytes(const struct edge *edge)
{
    return (cluster_config(edge->cluster)->first_held_bytes ?: FIRST_HELD_BYTES) << edge->doublings;
}

/* The oldest go, which makes a gap unless the next portrait has them. */
static void hold(struct edge *edge, struct reader bulletin)
{
    struct byte_queue *held = &edge->held;
    size_t size = reader_left(&bulletin);
    while (byte_queue_size(held) && byte_queue_size(held) + size > most_held_bytes(edge)) {
        struct reader oldest = first_held(edge);
        read_u64(&oldest); /* the world id */
        edge->dropped_frame = read_u64(&oldest) + 1;
        drop_first_held(edge);
    }
    uint8_t *at = must_have(buffer_reserve(&held->buffer, sizeof(uint32_t) + size));
    buffer_advance(&held->buffer, put_bytes(put_u32(at, (uint32_t)size), bulletin.at, size));
}

/* After a portrait. If the frames that followed it were dropped, so would the next one's be. */
static void review_hold(struct edge *edge)
{
    if (!edge->progress->is_serving || edge->dropped_frame <= edge->progress->frame)
        return;
    bool can_grow = edge->doublings < MOST_DOUBLINGS;
    cluster_report(edge->cluster, NEWS_TROUBLE,
                   "more than %zu MiB of frames came while a portrait travelled: %s",
                   most_held_bytes(edge) >> 20,
                   can_grow ? "this edge will hold twice as much"
                            : "this edge cannot catch up without a faster way to NATS");
    edge->doublings += can_grow;
}

static void on_bulletin(void *context, struct reader bulletin, bool follows)
{
    (void)follows; /* its head says more: whether what was lost is in the last portrait */
    struct edge *edge = context;
    edge->has_missed = false;
    if (!byte_queue_size(&edge->held) && can_take_bulletin(edge))
        take_bulletin(edge, bulletin);
    else
        hold(edge, bulletin);
}

static void on_missed(void *context)
{
    ((struct edge *)context)->has_missed = true;
}

/* The office ---------------------------------------------------------------------------------- */

static bool on_letter(void *context, struct term *term, uint8_t type, struct reader fields)
{
    (void)term;
    struct edge *edge = context;
    if (type == LETTER_PORTRAIT) {
        if (!catch_up_read(edge, fields))
            return false;
        review_hold(edge);
        return true;
    }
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
    count_cut_off(edge->cluster, &edge->cut_off);
    if (!can_take_bulletin(edge))
        return;
    if (edge->has_missed) {
        catch_up_ask(edge);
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
        catch_up_ask(edge);
}

static void on_parted(void *context, struct term *term)
{
    (void)term;
    struct edge *edge = context;
    edge->term = NULL;
    edge->progress->is_serving = false;
    buffer_free(&edge->held.buffer);
    edge->held.taken = edge->dropped_frame = 0;
}

static void *on_open(struct cluster *cluster)
{
    struct edge *edge = must_have(calloc(1, sizeof *edge));
    edge->cluster = cluster;
    edge->world = cluster_config(cluster)->world;
    edge->progress = cluster_progress(cluster);
    mirror_open(edge->world);
    world_number_calls(edge->world, NUMBERING_EDGE);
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
