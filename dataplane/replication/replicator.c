#include "dataplane/replication/replicator.h"

#include "dataplane/replication/stages.h"

void replicator_take_model(struct replicator *replicator, const struct model *model)
{
    static const struct address widest = {.family = ADDRESS_IPV6};
    double teleport = model->teleport_m * model->units_per_metre;
    uint64_t tick_us = model_tick_us(model);

    replicator->allowance = (struct allowance){
        .default_bytes_per_s = (uint64_t)model->rate_bytes_per_s,
        .most_bytes_per_s = HIGHEST_RATE_BYTES_PER_S,
        .saved_us = (uint64_t)(US_PER_S * model->idle_credit_ticks / model->tick_hz),
        .least_bytes = wire_bytes(&widest, MAX_DATAGRAM_BYTES),
    };
    /* A packet may wait a tick in a client's socket. At 30 Hz the setting has room for that. */
    double slack_s = fmax(1 / model->tick_hz - 1.0 / 30, 0);
    replicator->tolerance = (struct tolerance){
        .queue_us = (uint32_t)((model->queue_delay_s + slack_s) * US_PER_S),
        .loss = (float)model->loss_tolerance,
        .initial_bytes_per_s = (uint32_t)model->initial_bytes_per_s,
        .late = replicator->tolerance.late,
    };
    replicator->weights = weights_of(model);
    replicator->silence_us = (uint64_t)llround(model->silence_s * US_PER_S);
    replicator->notice_us = (uint64_t)llround(model->notice_s * US_PER_S);
    replicator->passes_per_scan = (uint32_t)max_u64(replicator->notice_us / tick_us, 1);
    /* Keep-alives leave with a pass: the one nearest to their time. */
    replicator->keep_alive_us = KEEP_ALIVE_US - min_u64(tick_us / 2, KEEP_ALIVE_US / 2);
    replicator->spawn_wait_ms = (uint32_t)lround(model->spawn_wait_s * 1000);
    replicator->teleport_squared = (float)(teleport * teleport);
    replicator->cells_per_unit = (float)(2 / (model->cull_distance_m * model->units_per_metre));
    replicator->half_tick_ms = (uint32_t)(tick_us / 2 / US_PER_MS);
    replicator->bulk_per_byte = (float)(model->bulk_share / (1 - model->bulk_share));
    replicator->awaits_admission = model->await_admission;
}

void replicator_init(struct replicator *replicator, struct connections *connections,
                     struct meters *meters, struct arena *arena)
{
    const struct capacity *capacity = &connections->config->capacity;
    uint32_t slots = connections->capacity;

    *replicator = (struct replicator){
        .connections = connections, .counters = &connections->port->counters, .meters = meters};
    replicator_take_model(replicator, &connections->config->model);
    sieve_init(&replicator->sieve);
    replicator->brief_copy_wide = brief_copy_wide();
    replicator->recipients = arena_take(arena, slots, sizeof *replicator->recipients);
    replicator->blocks = blocks_in(arena, slots, capacity->channels_per_connection,
                                   capacity->crowd_channels_per_connection);
    replicator->leaves = leaves_in(
        arena, slots, capacity->channels_per_connection + capacity->crowd_channels_per_connection);
    replicator->tally = tally_in(arena);
    replicator->briefs = brief_pages_in(arena, capacity->actors);
    replicator->deep_briefs = brief_pages_in(arena, capacity->actors);
    replicator->slips =
        pool_in(arena, slots * SLIPS_PER_CONNECTION + 2 * MOST_SLIPS, sizeof(struct slip));
    replicator->fragments[STREAM_RELIABLE] =
        reliable_pool_in(arena, &replicator->lending, slots, capacity->calls_per_connection);
    replicator->fragments[STREAM_BULK] =
        pool_in(arena, slots * BULK_FRAGMENTS_PER_CONNECTION + SPARE_BULK_FRAGMENTS,
                sizeof(struct fragment));
    replicator->asset_pages = pool_in(arena, slots * ASSET_PAGES_PER_CONNECTION + SPARE_ASSET_PAGES,
                                      sizeof(struct fragment));
    replicator->bulk_lanes =
        arena_take(arena, replicator->blocks.pool.capacity + 1UL, sizeof *replicator->bulk_lanes);
    replicator->found_room =
        (uint32_t)min_u64(2 * capacity->actors + MOST_SUSPECTS, MOST_FOUND / 2);
    replicator->found =
        arena_take(arena, 2UL * replicator->found_room + SPOTS_SLACK, sizeof *replicator->found);
    replicator->marks = arena_take(arena, capacity->actors, sizeof *replicator->marks);
    replicator->deltas =
        arena_take(arena, MAX_CHANNELS * BRIEF_DELTA_BYTES + BRIEF_COPY_SLACK_BYTES, 1);
    replicator->runs = arena_take(arena, MAX_BLOCKS, sizeof *replicator->runs);
    replicator->items = arena_take(arena, MAX_CHANNELS, sizeof *replicator->items);
    replicator->ranks = arena_take(arena, 2 * MAX_CHANNELS, sizeof *replicator->ranks);
}

void replicator_add(struct replicator *replicator, uint32_t slot, const struct mail *grant,
                    uint64_t now_us)
{
    uint32_t rate = replicator->tolerance.initial_bytes_per_s;
    replicator->recipients[slot] = (struct recipient){
        .budget = budget_full(&replicator->allowance, rate, now_us),
        .flight = flight_empty(),
        .congestion = congestion_start(rate, now_us),
        .view = grant->view,
        .next_call = grant->first_call,
        .must_scan = true,
    };
    channels_init(&replicator->recipients[slot].channels, slot);
}

void replicator_remove(struct replicator *replicator, uint32_t slot)
{
    struct recipient *recipient = &replicator->recipients[slot];
    channels_clear(&recipient->channels, &replicator->blocks);
    linger_clear(&recipient->lingerers, &replicator->leaves);
    reliable_clear(replicator, slot);
    stream_clear(&recipient->streams[STREAM_BULK], &replicator->fragments[STREAM_BULK]);
    assets_forget(&recipient->assets, &replicator->asset_pages);
    sweep_drop_item(&recipient->bulk);
    flight_clear(&recipient->flight, &replicator->slips);
}

/* A number's low 16 bits, with a 0 between each two. */
static uint32_t spread_bits(uint32_t bits)
{
    bits = ((bits & 0xff00) << 8 | (bits & 0xff));
    bits = (bits << 4 | bits) & 0x0f0f0f0f;
    bits = (bits << 2 | bits) & 0x33333333;
    return (bits << 1 | bits) & 0x55555555;
}

/* Morton's order. */
uint32_t replicator_place_key(void *context, uint32_t slot)
{
    const struct replicator *replicator = context;
    const struct recipient *recipient = &replicator->recipients[slot];
    const struct place *place = &recipient->scanned_from[0];
    if (!place_is_located(place))
        return 0;
    struct cell cell =
        cell_at(place->x, place->y, replicator->cells_per_unit, recipient->scanned_space);
    return spread_bits(cell.y) << 1 | spread_bits(cell.x);
}

void replicator_keep_alive(struct replicator *replicator, struct connection *connection,
                           uint64_t now_us)
{
    if (LIKELY(now_us - connection->spoke_us < replicator->keep_alive_us))
        return;
    struct budget *budget = &replicator->recipients[connection_slot(connection)].budget;
    size_t size = connection->state == CONNECTION_LINKED
                      ? LINK_OVERHEAD_BYTES + clock_size(now_us)
                      : NETCODE_OVERHEAD_BYTES + NETCODE_KEEP_ALIVE_BYTES;
    size = wire_bytes(&connection->peer.address, size);
    budget_refill(budget, &replicator->allowance, now_us);
    if (budget_bytes(budget) < size)
        return;
    budget_spend(budget, size);
    connection_keep_alive(replicator->connections, connection, now_us);
}
