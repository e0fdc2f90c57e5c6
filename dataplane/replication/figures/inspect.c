#include "dataplane/replication/figures/inspect.h"

#include "dataplane/connection/impairer.h"

/* prep_viewer() would also act on what it finds. */
static void look(struct tick *tick)
{
    viewer_init(&tick->viewer, tick->snapshot, tick->connection->client_id,
                tick->connection->link.connection_id, tick->recipient->view);
}

/* Clients ------------------------------------------------------------------------------------- */

static const char *client_state(const struct tick *tick)
{
    if (tick->connection->state != CONNECTION_LINKED)
        return "connecting";
    if (tick->now_us - tick->connection->heard_us > tick->replicator->silence_us)
        return "silent";
    const struct connection_view *own =
        view_of_connection(tick->viewer.view, tick->viewer.connection_id);
    if (tick->replicator->awaits_admission && !own->admitted)
        return "awaiting_admission";
    if (sync_client_declines(tick))
        return "not_ready";
    return tick->recipient->is_settled ? "playing" : "syncing";
}

void inspect_client(struct tick *tick, struct client_card *card)
{
    const struct connections *table = tick->replicator->connections;
    const struct connection *connection = tick->connection;
    const struct recipient *recipient = tick->recipient;
    const struct cipher *cipher = connection->link.cipher;
    look(tick);
    *card = (struct client_card){
        .client_id = connection->client_id,
        .connection_id = connection->link.connection_id,
        .address = connection->peer.address,
        .state = client_state(tick),
        .cipher = !cipher                            ? NULL
                  : cipher->id == CIPHER_AES_256_GCM ? "aes-256-gcm"
                                                     : "chacha20-poly1305",
        .place = tick->viewer.places[0],
        .space = tick->viewer.view->space,
        .connected_us = tick->now_us - table->preludes[connection_slot(connection)].began_us,
        .silent_us = tick->now_us - connection->heard_us,
        .rtt_us = recipient->flight.rtt_us,
        .limit_bytes_per_s = recipient->budget.rate_bytes_per_s,
        .path_bytes_per_s = recipient->congestion.rate_bytes_per_s,
        .sent_bytes_per_s = recipient->congestion.delivered_bytes_per_s,
        .packets_sent = connection->link.sent,
        .packets_lost = recipient->flight.lost_count,
        .address_changes = tick_intake(tick)->moves,
        .waiting_fragments =
            recipient->streams[STREAM_RELIABLE].count + recipient->streams[STREAM_BULK].count,
        .is_saturated = recipient->is_saturated,
        .impairment = impairer_get(table, connection),
    };
    for (uint32_t number = 0; number < recipient->channels.block_count; number++) {
        const struct block *block = tick_block(tick, number);
        card->channels += count_bits(block->used & ~block->closing);
        card->opening += count_bits(block->opening & ~block->closing);
    }
}

/* Channels ------------------------------------------------------------------------------------ */

/* The lane of a front that is sent and acked in a channel's place, or else the channel. */
static struct channel stand_in_for(const struct tick *tick, struct channel channel)
{
    for (size_t which = 0; !block_is_ordinary(channel.block) && front_at(tick, which); which++) {
        struct block *front = front_at(tick, which);
        FOR_EACH_BIT (lane, front->used & ~front->uncommon)
            if (tick_annex(tick, front)->slots[lane] == channel_slot(channel.block, channel.lane))
                return (struct channel){front, lane};
    }
    return channel;
}

static const char *channel_state(const struct block *block, uint64_t lane)
{
    if (block->closing >> lane & 1)
        return "closing";
    if (block->opening >> lane & 1)
        return block->announced >> lane & 1 ? "opening" : "waiting";
    return "open";
}

static void date(const struct tick *tick, struct channel channel, const struct actor *actor,
                 struct channel_card *card)
{
    const struct block *block = channel.block;
    struct channel acked = stand_in_for(tick, channel);
    if (block->announced >> channel.lane & 1 && block->kind != BLOCK_LEAN && acked.block == block)
        card->sent_ago_ms = tick_waited_ms(tick, block, channel.lane);
    if (block->opening >> channel.lane & 1)
        return;

    const struct timeline *timeline = &tick->replicator->timeline;
    unsigned share =
        actor_share(actor, actor->owner == tick->viewer.client_id, tick->viewer.view->groups);
    card->acked_frame = channel_acked_frame(acked.block, acked.lane, tick->snapshot->frame);
    card->is_current = actor_summarise(actor, share).version <= card->acked_frame;
    if (timeline_has(timeline, card->acked_frame))
        card->acked_age_ms = timeline_age_us(timeline, card->acked_frame, tick->now_us) / US_PER_MS;
}

/* `actor` is NULL for one that is gone, and `channel` is none for one that has no channel. */
static struct channel_card card_of(const struct tick *tick, struct channel channel, uint32_t index,
                                   const struct actor *actor)
{
    const struct block *block = channel.block;
    struct channel_card card = {.state = block ? channel_state(block, channel.lane) : "none",
                                .sent_ago_ms = CHANNEL_UNKNOWN,
                                .acked_frame = CHANNEL_UNKNOWN,
                                .acked_age_ms = CHANNEL_UNKNOWN};
    if (!actor)
        return card;
    struct gaze gaze = gaze_of(&tick->replicator->weights, &tick->viewer);
    card.guid = actor->guid;
    card.cls = actor->cls;
    card.weight = priority_of(&gaze, tick->snapshot, index, 1000);
    if (!block)
        return card;

    date(tick, channel, actor, &card);
    card.is_lingering = block->lingering >> channel.lane & 1;
    uint32_t waited_ms = block_is_ordinary(block) ? tick_waited_ms(tick, block, channel.lane)
                                                  : crowd_waited_ms(tick, block, channel.lane);
    card.priority = card.is_current ? 0 : card.weight * (float)waited_ms / 1000;
    return card;
}

void inspect_channels(struct tick *tick, uint32_t slot, struct reply *reply)
{
    look(tick);
    for (uint32_t number = slot / BLOCK_SLOTS; number < tick->recipient->channels.block_count;
         number++) {
        struct block *block = tick_block(tick, number);
        if (reply->count + count_bits(block->used) > CHANNELS_IN_PAGE) {
            reply->next = number * BLOCK_SLOTS;
            return;
        }
        FOR_EACH_BIT (lane, block->used)
            reply->channels[reply->count++] =
                card_of(tick, (struct channel){block, lane}, block->actors[lane],
                        block->destroyed >> lane & 1 ? NULL : channel_actor(tick, block, lane));
    }
}

bool inspect_actor(struct tick *tick, uint32_t index, uint64_t guid, struct reply *reply)
{
    const struct actor *actor = snapshot_actor(tick->snapshot, index);
    if (!actor || actor->guid != guid)
        return false;
    look(tick);
    struct channel channel =
        channels_find(&tick->recipient->channels, &tick->replicator->blocks, index);
    if (channel.block && !channel_actor(tick, channel.block, channel.lane))
        channel.block = NULL;
    reply->channels[reply->count++] = card_of(tick, channel, index, actor);
    reply->client_state = client_state(tick);
    return true;
}

/* Pools --------------------------------------------------------------------------------------- */

void inspect_pools(const struct replicator *replicator)
{
    const struct connections *table = replicator->connections;
    const struct pool slots = {.capacity = table->capacity,
                               .available =
                                   table->capacity - table->slots_touched + table->free_count};
    /* Spawns wait once these are gone, however many are still kept for connections to come. */
    const struct blocks *blocks = &replicator->blocks;
    const struct pool shared = {.capacity =
                                    blocks->pool.capacity - table->capacity * blocks->kept_for_each,
                                .available = blocks->pool.available - blocks->kept};
    const struct pool *pools[POOL_COUNT] = {
        [POOL_CONNECTIONS] = &slots,
        [POOL_CHANNEL_BLOCKS] = &shared,
        [POOL_CROWD_BLOCKS] = &blocks->lean,
        [POOL_LINGERERS] = &replicator->leaves,
        [POOL_PACKETS_IN_FLIGHT] = &replicator->slips,
        [POOL_RELIABLE_FRAGMENTS] = &replicator->fragments[STREAM_RELIABLE],
        [POOL_BULK_FRAGMENTS] = &replicator->fragments[STREAM_BULK],
        [POOL_ASSET_PAGES] = &replicator->asset_pages,
    };
    for (size_t i = 0; i < POOL_COUNT; i++) {
        meter_set(&replicator->meters->pools[i].used, pools[i]->capacity - pools[i]->available);
        meter_set(&replicator->meters->pools[i].capacity, pools[i]->capacity);
    }
}
