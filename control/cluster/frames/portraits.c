/* A portrait holds up the origin's frames, so edges share one, and none may ask for many. */
#include "control/cluster/frames/origin.h"
#include "control/world/tap/portrait.h"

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

static bool holds_for_awaited(const struct origin *origin, const struct edge *edge,
                              bool (*holds)(const struct world *world, const char *name))
{
    const char *names = (const char *)edge->awaited.data;
    for (size_t at = 0; at < edge->awaited.size; at += strlen(names + at) + 1)
        if (!holds(origin->world, names + at))
            return false;
    return true;
}

/* A portrait without them would despawn their actors. */
static bool awaits_simulations(const struct origin *origin, const struct edge *edge)
{
    return cluster_awake_us(origin->cluster) < cluster_config(origin->cluster)->restore_wait_us &&
           !holds_for_awaited(origin, edge, world_has_restored);
}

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
        term_begin_letter(edge->term, LETTER_PORTRAIT, 8 + 1 + 4 + size + passage_size(portrait));
    at = put_u64(at, world_id_of(origin->world));
    at = put_u32(put_u8(at, holds_for_awaited(origin, edge, world_has_calls_of)), (uint32_t)size);
    term_post(edge->term, put_passage(put_bytes(at, gists.at, size), portrait));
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
    FOR_EACH_EDGE (edge, origin) {
        uint64_t renumbered = edge->lacks_after ? 0 : origin->history.count;
        if (may_have_portrait(origin, edge, now_us))
            frame = max_u64(frame, edge->last_frame + renumbered);
    }
    return frame + PORTRAIT_FRAMES;
}

static void paint(struct origin *origin, size_t sending, uint64_t now_us)
{
    world_leap(origin->world, number_portrait(origin, now_us), now_us);
    struct passage portrait = {0};
    struct throng_error error;
    bool fits = portrait_of_world(origin->world, &portrait, &error);
    world_put_numbers(origin->world, &portrait.frame);
    put_feed_header(portrait.frame.data, FEED_FRAME, portrait.frame.size - FEED_HEADER_BYTES);
    if (!fits)
        cluster_report(origin->cluster, NEWS_TROUBLE, "no edge can catch up: %s", error.message);
    cluster_counts(origin->cluster)->portraits += fits;

    uint64_t rest_us = passage_size(&portrait) / REST_BYTES_PER_US;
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

void portraits_poll(struct origin *origin, uint64_t now_us)
{
    bool is_due = false;
    size_t sending = 0;
    FOR_EACH_EDGE (edge, origin) {
        is_due |= may_have_portrait(origin, edge, now_us) && now_us >= edge->due_us + GATHER_US;
        sending += term_is_silent(edge->term) ? 0 : term_waiting_bytes(edge->term);
    }
    if (is_due && now_us >= origin->rested_us && sending < MAX_SENDING_BYTES)
        paint(origin, sending, now_us);
}
