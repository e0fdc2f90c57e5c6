#include "dataplane/replication/lookahead.h"

enum {
    MOST_BLOCKS = 6 /* of one connection */
};

/* Each of these three steps reads only what the one before has loaded. */

static void load_heads(const struct driver *driver, uint32_t slot)
{
    prefetch_bytes(&driver->connections->slots[slot], sizeof(struct connection));
    prefetch_bytes(&driver->recipients[slot],
                   offsetof(struct recipient, channels.first_ids[MOST_BLOCKS]));
}

static void load_channels(const struct driver *driver, const struct snapshot *snapshot,
                          const struct recipient *recipient)
{
    const struct channels *channels = &recipient->channels;
    __builtin_prefetch(snapshot_view(snapshot, recipient->view.index));
    __builtin_prefetch(pool_slip(&driver->slips, recipient->flight.oldest));
    __builtin_prefetch(pool_slip(&driver->slips, recipient->flight.newest));
    for (size_t i = 0; i < min_u64(channels->block_count, MOST_BLOCKS); i++)
        prefetch_bytes(pool_block(&driver->blocks, channels->block_ids[i]),
                       offsetof(struct block, actors));
}

static void load_oddities(const struct driver *driver, const struct snapshot *snapshot,
                          const struct recipient *recipient, bool scans)
{
    const struct channels *channels = &recipient->channels;
    const struct view *view = snapshot_view(snapshot, recipient->view.index);
    const struct slip *oldest = pool_slip(&driver->slips, recipient->flight.oldest);
    __builtin_prefetch(pool_slip(&driver->slips, oldest->next));
    if (view->kinds[0] == VIEW_ACTOR)
        __builtin_prefetch(snapshot_place(snapshot, view->eyes[0].target));
    if (scans) {
        __builtin_prefetch(view->owned);
        prefetch_bytes(pool_leaf(&driver->leaves, recipient->lingerers), sizeof(struct leaf));
        __builtin_prefetch(recipient->package_map.known);
        nearby_prefetch(snapshot, recipient->scanned_from, view->space);
    }

    for (size_t i = 0; i < min_u64(channels->block_count, MOST_BLOCKS); i++) {
        const struct block *block = pool_block(&driver->blocks, channels->block_ids[i]);
        if (block->used & (scans ? UINT64_MAX : ~block->asleep & ~block->closing))
            prefetch_bytes(block->actors, sizeof block->actors);
        FOR_EACH_BIT (lane, block->opening & ~block->asleep) {
            __builtin_prefetch(&block->own_acked[lane]);
            __builtin_prefetch(recipient->package_map.known);
        }
    }
}

void lookahead(const struct driver *driver, const struct snapshot *snapshot,
               const struct rotation *rotation)
{
    if (rotation_left(rotation) < 3)
        return;
    uint32_t next = rotation_peek(rotation, 0);
    load_oddities(driver, snapshot, &driver->recipients[next],
                  driver_scans_in(driver, next, rotation->pass));
    load_heads(driver, rotation_peek(rotation, 2));
    load_channels(driver, snapshot, &driver->recipients[rotation_peek(rotation, 1)]);
    prefetch_bytes(driver->connections->keys[next].to_client, CIPHER_KEY_MAX_BYTES);
}
