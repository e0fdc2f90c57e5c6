#include "control/world/tap/gist.h"

#include "control/world/builder/views.h"

enum {
    HEAD_BYTES = FEED_HEADER_BYTES + 8 + 8,
    DUE_BYTES = 1,
};

static void append(struct buffer *out, struct reader part)
{
    must(buffer_append(out, part.at, reader_left(&part)));
}

void gist_begin(struct gist *gist, const struct buffer *frame)
{
    gist->frame.size = gist->rest.size = 0;
    gist->has_calls = false;
    gist->last_shown = NO_ACTOR;
    append(&gist->frame, reader_of(frame->data, HEAD_BYTES));
}

/* A call carries its actor's core. That of one which is spawned in this frame is in the gist. */
static void show(struct gist *gist, struct pen *pen, uint32_t index)
{
    gist->has_calls = true;
    if (index == gist->last_shown || !snapshot_actor(pen->snapshot, index))
        return;
    gist->last_shown = index;
    struct buffer *out = pen->out;
    pen->out = &gist->rest;
    pen_core(pen, index, tracked_shadow(&pen->sequencer->actors[index], pen_layout(pen, index)));
    pen->out = out;
}

/* Before this frame. To move such a viewer changes no rule. */
static bool is_point(const struct pen *pen, uint64_t client_id, unsigned viewer)
{
    const struct views *views = pen->sequencer->views;
    uint32_t index = views_find(views, client_id);
    return index != MAP_NONE && views->clients[index].written &&
           snapshot_view(pen->snapshot, index)->kinds[viewer] == VIEW_POINT;
}

static bool belongs(struct gist *gist, struct pen *pen, const uint8_t *entry)
{
    switch (*entry) {
    case ENTRY_STATE:
    case ENTRY_CHANGE:
    case ENTRY_BULK:
        return !snapshot_actor(pen->snapshot, (uint32_t)load_uint(entry + 1, 4));
    case ENTRY_VIEW_POINT:
        return !is_point(pen, load_uint(entry + 1, 8), entry[1 + 8]);
    case ENTRY_SLEEP:
    case ENTRY_URGE:
        return false;
    case ENTRY_CALL:
    case ENTRY_TEAR_OFF: {
        uint32_t index = (uint32_t)load_uint(entry + 1, 4);
        if (*entry == ENTRY_CALL && !pen_layout(pen, index)->spec.rpcs[entry[1 + 4]].reliable)
            return false;
        show(gist, pen, index);
        return true;
    }
    case ENTRY_LAPSE:
        return gist->has_calls = true;
    default:
        return true;
    }
}

void gist_note(struct gist *gist, struct pen *pen, const uint8_t *entry, struct retold retold)
{
    if (!belongs(gist, pen, entry))
        return;
    append(&gist->frame, retold.spawns);
    append(&gist->rest, retold.rest);
}

void gist_finish(struct gist *gist, struct retold retold)
{
    struct buffer *frame = &gist->frame;
    append(frame, retold.initial);
    if (gist->rest.size)
        append(frame, reader_of(gist->rest.data, gist->rest.size));
    append(frame, retold.rest);
    put_feed_header(frame->data, FEED_FRAME, frame->size - FEED_HEADER_BYTES);
    if (frame->size == HEAD_BYTES + DUE_BYTES)
        frame->size = 0;
}

void gist_free(struct gist *gist)
{
    buffer_free(&gist->frame);
    buffer_free(&gist->rest);
}
