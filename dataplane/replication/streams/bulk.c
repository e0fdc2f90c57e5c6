#include "dataplane/replication/streams/bulk.h"

#include "dataplane/replication/stages.h"

enum {
    POOL_PARTS = 32 /* a connection may hold this part of what the pool has to spare */
};

void bulk_follow(struct tick *tick, const struct block *block, uint64_t lane,
                 const struct actor *actor, unsigned share, bool is_new)
{
    struct bulk_lanes *bulk = tick_bulk_lanes(tick, block);
    if (is_new || share != bulk->shares[lane]) {
        bulk->shares[lane] = (uint16_t)share;
        bulk->fresh |= bit_at(lane);
        bulk->waiting |= bit_at(lane);
        if (is_new && !sync_covers(tick, block, lane))
            bulk->holds_sync &= ~bit_at(lane);
        tick->recipient->has_bulk = true;
    }
    const struct extras *extras = actor->extras;
    uint64_t frame = tick->snapshot->frame;
    if (extras && extras->bulk &&
        (bulk->fresh >> lane & 1 ||
         frame - extras->changed < (uint32_t)frame - bulk->swept[lane])) {
        bulk->owed |= bit_at(lane);
        tick->recipient->has_bulk = true;
    }
}

/* Reviewing ----------------------------------------------------------------------------------- */

/* A channel with bulk under way does not sleep, so it is judged in each tick that could send any.
 */
static bool is_cut_off(struct tick *tick, uint32_t id, uint64_t lane)
{
    struct block *block = pool_block(&tick->replicator->blocks, id);
    bool restarts = (tick_bulk_lanes(tick, block)->waiting & ~block->closing) >> lane & 1;
    block->asleep &= ~bit_at(lane);
    if (restarts)
        sync_await_again(tick, block, lane);
    return restarts || block->closing >> lane & 1;
}

static void review_stream(struct tick *tick)
{
    struct stream *stream = &tick->recipient->streams[STREAM_BULK];
    struct pool *fragments = &tick->replicator->fragments[STREAM_BULK];
    for (uint64_t left = stream_delivered(tick, STREAM_BULK); left; left--)
        stream_drop_oldest(stream, fragments);
    for (uint32_t id = stream->oldest; id; id = pool_fragment(fragments, id)->next) {
        struct fragment *fragment = pool_fragment(fragments, id);
        if (fragment->block && is_cut_off(tick, fragment->block, fragment->lane))
            fragment->block = fragment->size = 0;
    }
}

static void review_sweeps(struct tick *tick)
{
    struct bulk_sender *sender = &tick->recipient->bulk;
    for (size_t i = 0; i < MOST_SWEEPS; i++) {
        struct sweep *sweep = &sender->sweeps[i];
        if (!sweep->block || !is_cut_off(tick, sweep->block, sweep->lane))
            continue;
        sweep->block = 0;
        if (i == sender->turn && sender->item) {
            sweep_drop_item(sender);
            sender->owes_void = true;
        }
    }
}

void bulk_review(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    review_stream(tick);
    review_sweeps(tick);

    uint64_t busy = recipient->streams[STREAM_BULK].count | recipient->bulk.owes_void;
    for (uint32_t number = 0; number < recipient->channels.block_count; number++) {
        struct block *block = tick_block(tick, number);
        struct bulk_lanes *bulk = tick_bulk_lanes(tick, block);
        if (!block->id || block->kind == BLOCK_LEAN)
            continue;
        bulk->owed &= block->used & ~block->closing;
        bulk->waiting &= block->opening;
        bulk->sweeping = 0;
        for (const struct sweep *sweep = recipient->bulk.sweeps;
             sweep < recipient->bulk.sweeps + MOST_SWEEPS; sweep++)
            bulk->sweeping |= (uint64_t)(sweep->block == block->id) << sweep->lane;
        block->asleep &= ~bulk->owed;
        busy |= bulk_lanes_unsent(bulk) | bulk->waiting;
    }
    recipient->has_bulk = busy;
}

/* Sending ------------------------------------------------------------------------------------- */

/* The pool keeps one fragment for each connection, so those that take nothing stop nobody. */
static bool has_next(struct tick *tick)
{
    const struct stream *stream = &tick->recipient->streams[STREAM_BULK];
    uint32_t available = tick->replicator->fragments[STREAM_BULK].available;
    uint32_t kept = stream->count ? tick->replicator->connections->capacity : 0;
    return stream_has_window(stream) &&
           (stream->unsent || (available > kept + stream->count * POOL_PARTS && sweep_fill(tick)));
}

bool bulk_send_share(struct tick *tick)
{
    int32_t *earned = &tick->recipient->bulk.earned;
    while (*earned > 0) {
        size_t credit = parcel_credit(tick);
        if (!has_next(tick))
            *earned = 0;
        else if (stream_send(tick, STREAM_BULK))
            *earned -= (int32_t)(credit - parcel_credit(tick));
        else
            return false;
    }
    return true;
}

void bulk_send_rest(struct tick *tick, size_t spent, bool saturated)
{
    size_t credit = parcel_credit(tick);
    do {
        if (!saturated && !has_next(tick))
            return;
    } while (!saturated && stream_send(tick, STREAM_BULK));
    size_t share = (size_t)ceilf((float)spent * tick->replicator->bulk_per_byte);
    tick->recipient->bulk.earned += (int32_t)(share - min_u64(share, credit - parcel_credit(tick)));
}
