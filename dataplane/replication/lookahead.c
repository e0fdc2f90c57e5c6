#include "dataplane/replication/lookahead.h"

enum {
    MOST_BLOCKS = 6, /* of one connection */
    HEAD_BYTES = offsetof(struct block, actors),
};

/* Each of these three steps reads only what the one before has loaded. */

static void load_heads(const struct replicator *replicator, uint32_t slot)
{
    prefetch_bytes(&replicator->connections->slots[slot], sizeof(struct connection));
    prefetch_bytes(&replicator->recipients[slot],
                   offsetof(struct recipient, channels.first_ids[MOST_BLOCKS]));
    if (UNLIKELY(replicator->blocks.lean.capacity))
        prefetch(&replicator->recipients[slot].crowd);
}

static void load_channels(const struct replicator *replicator, const struct snapshot *snapshot,
                          const struct recipient *recipient, bool scans)
{
    const struct channels *channels = &recipient->channels;
    prefetch(snapshot_view(snapshot, recipient->view.index));
    prefetch(pool_slip(&replicator->slips, recipient->flight.oldest));
    prefetch(pool_slip(&replicator->slips, recipient->flight.newest));
    if (scans)
        nearby_prefetch(snapshot, recipient->scanned_from, recipient->scanned_space, NEARBY_HEADS);
    if (UNLIKELY(channels->crowd_count)) {
        prefetch(channels->crowds);
        prefetch(channels->urgent);
        prefetch(&channels->block_ids[recipient->crowd.round.number]);
        return;
    }
    for (size_t i = 0; i < min_u64(channels->block_count, MOST_BLOCKS); i++)
        prefetch_bytes(pool_block(&replicator->blocks, channels->block_ids[i]), HEAD_BYTES);
}

static void load_lanes(const struct replicator *replicator, const struct recipient *recipient,
                       bool scans)
{
    const struct channels *channels = &recipient->channels;
    for (size_t i = 0; i < min_u64(channels->block_count, MOST_BLOCKS); i++) {
        const struct block *block = pool_block(&replicator->blocks, channels->block_ids[i]);
        if (block->used & (scans ? UINT64_MAX : ~block->asleep & ~block->closing))
            prefetch_bytes(block->actors, sizeof block->actors);
        FOR_EACH_BIT (lane, block->opening & ~block->asleep) {
            prefetch(&block->own_acked[lane]);
            prefetch(&replicator->blocks.annexes[block->id].own_sent_ms[lane]);
            prefetch(recipient->package_map.known);
        }
    }
}

/* The blocks that the next ack is about, and the front. */
static void load_crowd(const struct replicator *replicator, const struct recipient *recipient)
{
    const struct channels *channels = &recipient->channels;
    const struct slip *oldest = pool_slip(&replicator->slips, recipient->flight.oldest);
    for (size_t i = 1; i < NOTES_PER_SLIP && oldest->masks[i]; i++) {
        if ((oldest->abouts[i] & low_bits(SUBJECT_BITS)) != SUBJECT_STATE)
            continue;
        const struct block *block =
            pool_block(&replicator->blocks, oldest->abouts[i] >> SUBJECT_BITS);
        prefetch_bytes(block, HEAD_BYTES);
        prefetch_bytes(block->own_acked, sizeof block->own_acked);
    }
    prefetch_bytes(pool_block(&replicator->blocks, channels->front_ids[0]), sizeof(struct block));
    prefetch_bytes(&replicator->blocks.annexes[channels->front_ids[0]],
                   BLOCK_SLOTS * sizeof(uint16_t));
}

static void load_oddities(const struct replicator *replicator, const struct snapshot *snapshot,
                          const struct recipient *recipient, bool scans)
{
    const struct view *view = snapshot_view(snapshot, recipient->view.index);
    const struct slip *oldest = pool_slip(&replicator->slips, recipient->flight.oldest);
    prefetch(pool_slip(&replicator->slips, oldest->next));
    if (view->kinds[0] == VIEW_ACTOR)
        prefetch(snapshot_place(snapshot, view->eyes[0].target));
    if (UNLIKELY(recipient->channels.crowd_count))
        load_crowd(replicator, recipient);
    else
        load_lanes(replicator, recipient, scans);
    if (scans) {
        prefetch(view->owned);
        prefetch_bytes(pool_leaf(&replicator->leaves, recipient->lingerers), sizeof(struct leaf));
        prefetch(recipient->package_map.known);
        nearby_prefetch(snapshot, recipient->scanned_from, view->space, NEARBY_SPOTS);
    }
}

void lookahead(const struct replicator *replicator, const struct snapshot *snapshot,
               const struct rotation *rotation)
{
    if (rotation_left(rotation) < 3)
        return;
    uint32_t next = rotation_peek(rotation, 0), second = rotation_peek(rotation, 1);
    load_oddities(replicator, snapshot, &replicator->recipients[next],
                  replicator_scans_in(replicator, next, rotation->pass));
    load_heads(replicator, rotation_peek(rotation, 2));
    load_channels(replicator, snapshot, &replicator->recipients[second],
                  replicator_scans_in(replicator, second, rotation->pass));
}

void lookahead_for_sealing(const struct replicator *replicator, uint32_t slot)
{
    prefetch_bytes(replicator->connections->keys[slot].to_client,
                   replicator->connections->hot_key_bytes);
}
