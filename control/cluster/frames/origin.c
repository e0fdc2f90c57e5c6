/* The origin publishes each frame, and paints portraits for the edges that ask. */
#include <stdlib.h>

#include "control/cluster/frames/history.h"
#include "control/cluster/frames/letters.h"
#include "control/world/mirror.h"
#include "control/world/tap/portrait.h"
#include "control/world/tap/tap.h"

enum {
    GATHER_US = 10 * US_PER_MS, /* for others that have missed the same frame */
    /* After painting it rests, for about ten times as long as that took. */
    REST_BYTES_PER_US = 64,
    /* An edge that soon asks again waits for such a rest, and for twice as long each time. */
    LEAST_WAIT_US = 100 * US_PER_MS,
    MOST_DOUBLINGS = 4,
    CALM_US = 10 * US_PER_S,
    MAX_SENDING_BYTES = 1 << 30, /* to all edges; the others wait for the next portrait */
};

struct edge {
    struct term *term; /* or NULL */
    bool wants_portrait, has_portrait;
    uint64_t last_frame, lacks_after; /* these three are from its letter */
    struct buffer awaited;
    uint64_t due_us, calm_us; /* when it may have a portrait, and when that is not soon */
    unsigned doublings;
};

struct origin {
    struct cluster *cluster;
    struct world *world;
    struct follower follower;
    struct gist gist;
    struct frame_history history;
    struct buffer names, new_names;
    uint64_t rested_us;
    uint32_t edge_count, edge_end;
    struct edge edges[MAX_EDGES];
};

#define FOR_EACH_EDGE(edge, origin)                                                                \
    for (struct edge *edge = (origin)->edges; edge < (origin)->edges + (origin)->edge_end; edge++) \
        if (edge->term)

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
    progress->frame = frame;
    frame_history_add(&origin->history, frame, &origin->gist);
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
    if (awake_us >= config->edge_timeout_us)
        frame_history_trim(&origin->history, frame);
}

/* Simulations --------------------------------------------------------------------------------- */

static void tell_names(const struct origin *origin, const struct edge *edge)
{
    const struct buffer *names = &origin->names;
    uint8_t *at = term_begin_letter(edge->term, LETTER_SIMULATIONS, names->size);
    term_post(edge->term, put_bytes(at, names->data, names->size));
}

static void review_names(struct origin *origin)
{
    origin->new_names.size = 0;
    world_put_simulations(origin->world, &origin->new_names);
    struct buffer names = origin->new_names;
    if (names.size == origin->names.size &&
        (!names.size || memcmp(names.data, origin->names.data, names.size) == 0))
        return;
    origin->new_names = origin->names;
    origin->names = names;
    FOR_EACH_EDGE (edge, origin)
        if (edge->has_portrait)
            tell_names(origin, edge);
}

/* A portrait without them would despawn their actors. */
static bool awaits_simulations(const struct origin *origin, const struct edge *edge)
{
    if (cluster_awake_us(origin->cluster) >= cluster_config(origin->cluster)->restore_wait_us)
        return false;
    const char *names = (const char *)edge->awaited.data;
    for (size_t at = 0; at < edge->awaited.size; at += strlen(names + at) + 1)
        if (!world_has_restored(origin->world, names + at))
            return true;
    return false;
}

/* Portraits ----------------------------------------------------------------------------------- */

static bool may_have_portrait(const struct origin *origin, const struct edge *edge, uint64_t now_us)
{
    return edge->wants_portrait && now_us >= edge->due_us && !term_is_silent(edge->term) &&
           !awaits_simulations(origin, edge);
}

static void send_portrait(struct origin *origin, struct edge *edge, const struct passage *portrait)
{
    struct reader gists = frame_history_after(&origin->history, edge->lacks_after);
    size_t size = reader_left(&gists);
    uint8_t *at =
        term_begin_letter(edge->term, LETTER_PORTRAIT, 8 + 4 + size + passage_size(portrait));
    at =
        put_bytes(put_u32(put_u64(at, world_id_of(origin->world)), (uint32_t)size), gists.at, size);
    at = put_bytes(at, portrait->preface.data, portrait->preface.size);
    term_post(edge->term, put_bytes(at, portrait->frame.data, portrait->frame.size));
    if (!edge->has_portrait)
        tell_names(origin, edge);
    edge->wants_portrait = false;
    edge->has_portrait = true;
}

static void hold_off(struct edge *edge, uint64_t rest_us, uint64_t now_us)
{
    bool is_soon = now_us < edge->calm_us;
    edge->due_us = now_us + (is_soon ? max_u64(rest_us, LEAST_WAIT_US) << edge->doublings : 0);
    edge->doublings = is_soon ? (unsigned)min_u64(edge->doublings + 1, MOST_DOUBLINGS) : 0;
    edge->calm_us = edge->due_us + CALM_US;
}

/* Its number is above those of the frames that any of these edges has had, or makes before it. */
static uint64_t number_portrait(struct origin *origin, uint64_t now_us)
{
    uint64_t frame = cluster_progress(origin->cluster)->frame;
    FOR_EACH_EDGE (edge, origin)
        if (may_have_portrait(origin, edge, now_us))
            frame =
                max_u64(frame, edge->last_frame + (edge->lacks_after ? 0 : origin->history.count));
    return frame + PORTRAIT_FRAMES;
}

static void paint(struct origin *origin, uint64_t now_us)
{
    world_leap(origin->world, number_portrait(origin, now_us), now_us);
    struct passage portrait = {0};
    struct throng_error error;
    bool fits = portrait_of_world(origin->world, &portrait, &error);
    if (!fits)
        cluster_report(origin->cluster, NEWS_TROUBLE, "no edge can catch up: %s", error.message);
    cluster_counts(origin->cluster)->portraits += fits;

    uint64_t rest_us = passage_size(&portrait) / REST_BYTES_PER_US;
    size_t sending = 0;
    FOR_EACH_EDGE (edge, origin)
        sending += term_waiting_bytes(edge->term);
    FOR_EACH_EDGE (edge, origin) {
        if (!may_have_portrait(origin, edge, now_us) || sending >= MAX_SENDING_BYTES)
            continue;
        if (fits)
            send_portrait(origin, edge, &portrait);
        sending += passage_size(&portrait);
        hold_off(edge, rest_us, now_us);
    }
    origin->rested_us = now_us + rest_us;
    passage_free(&portrait);
}

static bool is_time_to_paint(struct origin *origin, uint64_t now_us)
{
    bool is_due = false;
    size_t sending = 0;
    FOR_EACH_EDGE (edge, origin) {
        is_due |= may_have_portrait(origin, edge, now_us) && now_us >= edge->due_us + GATHER_US;
        sending += term_waiting_bytes(edge->term);
    }
    return is_due && now_us >= origin->rested_us && sending < MAX_SENDING_BYTES;
}

/* The office ---------------------------------------------------------------------------------- */

static void on_poll(void *context, struct instant now)
{
    struct origin *origin = context;
    review_names(origin);
    if (is_time_to_paint(origin, now.us))
        paint(origin, now.us);
    settle(origin);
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
    buffer_free(&origin->new_names);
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
