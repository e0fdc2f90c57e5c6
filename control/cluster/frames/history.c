#include "control/cluster/frames/history.h"

#include "control/world/mirror.h"

/* The rest of `gists`, from the first after this frame. */
static struct reader pass_over(struct reader gists, uint64_t frame)
{
    struct told_frame gist;
    for (struct reader rest = gists; told_frame_read(&rest, &gist) && gist.number <= frame;)
        gists = rest;
    return gists;
}

/* False if the oldest is after this frame, or there is none. */
static bool drop_oldest(struct frame_history *history, uint64_t frame)
{
    struct reader rest = byte_queue_reader(&history->gists);
    struct told_frame gist;
    if (!told_frame_read(&rest, &gist) || gist.number > frame)
        return false;
    byte_queue_take(&history->gists, byte_queue_size(&history->gists) - reader_left(&rest));
    history->count--;
    history->start = gist.number;
    return true;
}

void frame_history_add(struct frame_history *history, uint64_t frame, const struct gist *gist)
{
    if (!gist->frame.size)
        return;
    must(buffer_append(&history->gists.buffer, gist->frame.data, gist->frame.size));
    history->count++;
    if (gist->has_calls)
        history->last_call = frame;
    while (byte_queue_size(&history->gists) > history->most_bytes)
        drop_oldest(history, frame);
}

void frame_history_trim(struct frame_history *history, uint64_t frame)
{
    while (drop_oldest(history, frame))
        continue;
}

struct reader frame_history_after(const struct frame_history *history, uint64_t frame)
{
    struct reader gists = byte_queue_reader(&history->gists);
    if (frame < history->start || frame >= history->last_call)
        return reader_of(gists.at, 0);
    gists = pass_over(gists, frame);
    gists.end = pass_over(gists, history->last_call).at;
    return gists;
}
