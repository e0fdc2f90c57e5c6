#include "control/feed/attachment.h"

#include <stdlib.h>

#include "control/world/neighbours/neighbours.h"
#include "control/world/tap/portrait.h"
#include "protocol/base/error.h"

enum {
    MOST_BYTES_AWAY = 32 << 20, /* that a kept stream may grow by: 120,000 joins */
    LAP_BYTES = 128 << 10,      /* more than a source hears before it says so */
};

static_assert(offsetof(struct attachment, replies) == 0, "the context is both");

static void on_displaced(void *context, const struct throng_error *why)
{
    struct attachment *attachment = context;
    world_unwatch(attachment->world, attachment->watching.source);
    if (attachment->replies.is_away) {
        replies_free(&attachment->replies);
        free(attachment);
        return;
    }
    attachment->source = NULL;
    outbox_fail(&attachment->replies.outbox, why);
}

static void on_told(void *context, const uint8_t *messages, size_t size)
{
    outbox_put(&((struct attachment *)context)->replies.outbox, messages, size);
}

static struct source_events events_of(struct attachment *attachment)
{
    struct source_events events = replies_events(&attachment->replies);
    events.displaced = on_displaced;
    events.told = attachment->applicant.name[0] ? on_told : NULL;
    events.asset_added = attachment->applicant.name[0] ? replies_asset : NULL;
    return events;
}

/* Watching ------------------------------------------------------------------------------------ */

/* So at most two laps are unheard, whatever else the stream carries. */
static bool has_room_for_neighbours(void *context)
{
    struct attachment *attachment = context;
    const struct outbox *outbox = &attachment->replies.outbox;
    struct watching *watching = &attachment->watching;
    if (watching->lap_bytes >= LAP_BYTES && outbox->heard >= watching->lap_start) {
        watching->lap_start = watching->told_until;
        watching->lap_bytes = 0;
    }
    return watching->lap_bytes < LAP_BYTES && !attachment->replies.is_away;
}

static void send_neighbours(void *context, const uint8_t *fields, size_t size)
{
    struct attachment *attachment = context;
    struct outbox *outbox = &attachment->replies.outbox;
    uint8_t *at = outbox_begin(outbox, FEED_NEIGHBOURS, size);
    if (at)
        put_bytes(at, fields, size);
    attachment->watching.lap_bytes += size;
    attachment->watching.told_until = outbox->front + byte_queue_size(&outbox->queue);
}

bool attachment_watch(struct attachment *attachment, struct reader regions,
                      struct throng_error *error)
{
    static const struct neighbour_hooks hooks = {has_room_for_neighbours, send_neighbours};
    if (!attachment->replies.outbox.is_stream)
        return FAIL(error, THRONG_INVALID, "only a source with a name can watch");
    attachment->watching.source = attachment->source;
    return world_watch_regions(attachment->world, attachment->source, regions, &hooks, error);
}

/* Streams ------------------------------------------------------------------------------------- */

static bool can_continue(const struct attachment *attachment, uint64_t position)
{
    return attachment->has_spoken && outbox_reaches(&attachment->replies.outbox, position);
}

static void continue_stream(struct attachment *to, struct attachment *from, uint64_t position)
{
    outbox_continue(&to->replies.outbox, &from->replies.outbox, position);
    to->replies.shed_inputs = from->replies.shed_inputs;
    from->replies.shed_inputs = (struct map){0};
    to->watching = from->watching;
    from->watching.source = NULL;
    to->has_spoken = true;
    to->heard = from->heard;
    to->declared_count = from->declared_count;
}

/* Nobody will read its ERROR. The source will be given a new stream. */
static void on_output_while_away(void *context)
{
    struct outbox *outbox = context;
    if (!outbox->failure.status)
        return;
    buffer_free(&outbox->queue.buffer);
    outbox->queue.taken = 0;
}

static bool keep_stream(struct attachment *attachment)
{
    const struct outbox *outbox = &attachment->replies.outbox;
    struct attachment *keeper =
        can_continue(attachment, outbox->heard) ? malloc(sizeof *keeper) : NULL;
    if (!keeper)
        return false;
    size_t most_bytes = byte_queue_size(&outbox->queue) + MOST_BYTES_AWAY;
    *keeper = (struct attachment){
        .replies.outbox = {.most_bytes = min_u64(outbox->most_bytes, most_bytes),
                           .on_output = on_output_while_away,
                           .context = &keeper->replies.outbox},
        .replies.is_away = true,
        .world = attachment->world,
        .applicant = attachment->applicant,
    };
    continue_stream(keeper, attachment, outbox->heard);
    struct source_events events = events_of(keeper);
    world_leave(attachment->world, attachment->source, &events);
    return true;
}

void attachment_end(struct attachment *attachment)
{
    world_unfollow(attachment->world, &attachment->follower);
    if (attachment->source && !keep_stream(attachment)) {
        world_unwatch(attachment->world, attachment->source);
        world_detach(attachment->world, attachment->source);
    }
    attachment->source = NULL;
}

/* HELLO --------------------------------------------------------------------------------------- */

static void resume(struct attachment *attachment, struct attachment *former, uint64_t position)
{
    struct source_events events = events_of(attachment);
    attachment->was_resumed = true;
    replies_number(&attachment->replies, FEED_RESUMED, former->heard);
    continue_stream(attachment, former, position);
    world_resume(attachment->world, attachment->source, &events);
}

static void send_passage(void *context, const struct passage *passage)
{
    struct outbox *outbox = context;
    outbox_put(outbox, passage->preface.data, passage->preface.size);
    outbox_put(outbox, passage->frame.data, passage->frame.size);
}

static void start(struct attachment *attachment, const struct passage *portrait, uint64_t position)
{
    struct source_events events = events_of(attachment);
    outbox_start(&attachment->replies.outbox, feed_next_stream(position));
    source_start(attachment->source, &attachment->applicant, &events);
    replies_welcome(&attachment->replies, attachment->world);
    replies_assets(&attachment->replies, attachment->world);
    send_passage(&attachment->replies.outbox, portrait);
    world_tell_of_clients(attachment->world, &events);
    outbox_begin(&attachment->replies.outbox, FEED_GREETED, 0);
}

static bool attach_named(struct attachment *attachment, uint64_t position,
                         struct throng_error *error)
{
    const struct applicant *applicant = &attachment->applicant;
    struct source *source = world_find_named(attachment->world, applicant, error);
    struct passage portrait = {0};
    /* It comes first, so that one who cannot be given it displaces nobody. */
    if (!source || (applicant->intent == INTENT_TAKE_UP &&
                    !portrait_of_source(attachment->world, source, &portrait, error))) {
        passage_free(&portrait);
        return false;
    }
    attachment->source = source;
    struct attachment *former = source_context(attachment->source);
    if (applicant->intent == INTENT_RETURN && former && can_continue(former, position))
        resume(attachment, former, position);
    else
        start(attachment, &portrait, position);
    passage_free(&portrait);
    world_tell_waiting(attachment->world, attachment->source);
    return true;
}

static void attach_nameless(struct attachment *attachment)
{
    struct source_events events = events_of(attachment);
    attachment->source = world_attach(attachment->world, &events);
    replies_welcome(&attachment->replies, attachment->world);
    world_tell_of_clients(attachment->world, &events);
}

static bool attach_observer(struct attachment *attachment, struct throng_error *error)
{
    attachment->follower = (struct follower){send_passage, .context = &attachment->replies.outbox};
    replies_welcome(&attachment->replies, attachment->world);
    return world_follow(attachment->world, &attachment->follower, error);
}

bool refuse_stranger(struct throng_error *error)
{
    return FAIL(error, THRONG_INVALID, "the first message is not the HELLO of a Throng feed");
}

static bool take_applicant(struct attachment *attachment, struct reader *in,
                           struct throng_error *error)
{
    struct applicant applicant = {.intent = read_u8(in)};
    applicant.instance = read_u64(in);
    uint64_t position = read_u64(in);
    if (in->failed)
        return refuse_stranger(error);
    if (applicant.intent == INTENT_OBSERVE)
        return attach_observer(attachment, error);
    if (applicant.intent > INTENT_OBSERVE)
        return FAIL(error, THRONG_INVALID, "a HELLO's intent, %u, is unknown", applicant.intent);
    if (!feed_name_is_valid((const char *)in->at, reader_left(in)))
        return FAIL(error, THRONG_INVALID, FEED_NAME_RULE);
    if (!applicant.instance)
        return FAIL(error, THRONG_INVALID, "a simulation's instance must not be 0");
    memcpy(applicant.name, in->at, reader_left(in));
    attachment->applicant = applicant;
    return attach_named(attachment, position, error);
}

bool attachment_begin(struct attachment *attachment, struct reader *hello,
                      struct throng_error *error)
{
    const uint8_t *magic = read_span(hello, FEED_MAGIC_BYTES);
    unsigned version = read_u16(hello);
    if (hello->failed || memcmp(magic, FEED_MAGIC, FEED_MAGIC_BYTES) != 0)
        return refuse_stranger(error);
    if (version != FEED_VERSION)
        return FAIL(error, THRONG_CONFLICT, "the appliance speaks feed version %d, not %u",
                    FEED_VERSION, version);
    if (reader_left(hello))
        return take_applicant(attachment, hello, error);
    attach_nameless(attachment);
    return true;
}
