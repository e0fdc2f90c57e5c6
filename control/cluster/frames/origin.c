/* The origin publishes each frame once, and keeps its gist until every edge has it. */
#include "control/cluster/frames/origin.h"

#include <stdlib.h>

#include "control/world/queries.h"

enum {
    MAX_HISTORY_BYTES = MAX_FEED_MESSAGE_BYTES /* it may have to hold a restore */
};

static struct reader reader_over(const struct buffer *buffer)
{
    return reader_of(buffer->data ?: (const uint8_t *)"", buffer->size);
}

/* Frames -------------------------------------------------------------------------------------- */

static void publish(void *context, const struct passage *passage)
{
    struct origin *origin = context;
    struct progress *progress = cluster_progress(origin->cluster);
    uint64_t frame = load_uint(passage->frame.data + FEED_HEADER_BYTES, sizeof frame);
    uint8_t head[8 + 8];
    put_u64(put_u64(head, world_id_of(origin->world)), progress->frame);
    frame_history_add(&origin->history, frame, &origin->gist);
    cluster_pass_frame(origin->cluster, frame);
    struct reader parts[] = {reader_of(head, sizeof head), reader_over(&passage->preface),
                             reader_over(&passage->frame)};
    if (origin->edge_count)
        cluster_publish(origin->cluster, parts, COUNT_OF(parts));
}

/* Edges of the last origin have time to find this one, and they lack all of its frames. */
static void settle(struct origin *origin)
{
    const struct cluster_config *config = cluster_config(origin->cluster);
    uint64_t awake_us = cluster_awake_us(origin->cluster);
    uint64_t frame = cluster_progress(origin->cluster)->frame;
    FOR_EACH_EDGE (edge, origin)
        frame = min_u64(frame, term_progress(edge->term)->frame);
    if (awake_us >= config->restore_wait_us)
        world_settle(origin->world, frame);
    if (awake_us >= config->edge_timeout_us)
        frame_history_trim(&origin->history, frame);
}

/* Until it has had a portrait, an edge keeps the names that it had from the last origin. */
static void tell_names(struct origin *origin)
{
    struct buffer names = origin->spare_names, *former = &origin->names;
    names.size = 0;
    world_put_simulations(origin->world, &names);
    bool are_same = names.size == former->size &&
                    (!names.size || memcmp(names.data, former->data, names.size) == 0);
    origin->spare_names = *former;
    origin->names = names;
    FOR_EACH_EDGE (edge, origin) {
        if (!edge->has_portrait || (edge->has_names && are_same))
            continue;
        uint8_t *at = term_begin_letter(edge->term, LETTER_SIMULATIONS, names.size);
        term_post(edge->term, put_bytes(at, names.data, names.size));
        edge->has_names = true;
    }
}

/* The office ---------------------------------------------------------------------------------- */

static void on_poll(void *context, struct instant now)
{
    struct origin *origin = context;
    portraits_poll(origin, now.us);
    tell_names(origin);
    settle(origin);
    count_cut_off(origin->cluster, &origin->cut_off);
}

static bool on_letter(void *context, struct term *term, uint8_t type, struct reader fields)
{
    struct origin *origin = context;
    struct edge *edge = &origin->edges[term_index(term)];
    if (type == LETTER_FRAME_WANTED) {
        world_owe_frame(origin->world);
        return !reader_left(&fields);
    }
    uint64_t last_frame = read_u64(&fields), lacks_after = read_u64(&fields);
    if (type != LETTER_PORTRAIT_WANTED || fields.failed || last_frame >> (FRAME_BITS - 1) ||
        !names_are_valid(fields))
        return false;
    edge->wants_portrait = true;
    edge->last_frame = last_frame;
    edge->lacks_after = lacks_after;
    edge->due_us = max_u64(edge->due_us, cluster_now(origin->cluster).us);
    edge->awaited.size = 0;
    must(buffer_append(&edge->awaited, fields.at, reader_left(&fields)));
    return true;
}

static void on_met(void *context, struct term *term, bool is_same_origin)
{
    (void)is_same_origin;
    struct origin *origin = context;
    origin->edges[term_index(term)] = (struct edge){.term = term};
    origin->edge_end = (uint32_t)max_u64(origin->edge_end, term_index(term) + 1);
    origin->edge_count++;
}

static void on_parted(void *context, struct term *term)
{
    struct origin *origin = context;
    struct edge *edge = &origin->edges[term_index(term)];
    buffer_free(&edge->awaited);
    edge->term = NULL;
    origin->edge_count--;
}

static void *on_open(struct cluster *cluster)
{
    struct origin *origin = must_have(calloc(1, sizeof *origin));
    origin->cluster = cluster;
    origin->world = cluster_config(cluster)->world;
    origin->follower = (struct follower){publish, origin, &origin->gist, NULL};
    origin->history.most_bytes = MAX_HISTORY_BYTES;
    world_number_calls(origin->world, NUMBERING_ORIGIN);
    world_follow_frames(origin->world, &origin->follower);
    struct world_status status = world_status(origin->world);
    origin->history.start = status.actors ? status.frame : 0;
    cluster_progress(cluster)->frame = status.frame;
    return origin;
}

static void on_close(void *context)
{
    struct origin *origin = context;
    world_unfollow(origin->world, &origin->follower);
    FOR_EACH_EDGE (edge, origin)
        buffer_free(&edge->awaited);
    gist_free(&origin->gist);
    buffer_free(&origin->history.gists.buffer);
    buffer_free(&origin->names);
    buffer_free(&origin->spare_names);
    free(origin);
}

const struct office origin_frames_office = {
    .open = on_open,
    .close = on_close,
    .met = on_met,
    .read = on_letter,
    .parted = on_parted,
    .poll = on_poll,
};
