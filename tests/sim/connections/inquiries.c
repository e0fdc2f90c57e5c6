/* What a shard tells an operator: cards of clients and channels, its meters, and its tally. */
#include "tests/sim/connections/inquiries.h"

TestSuite(inquiries, .init = paths_start, .fini = rules_stop);
TestSuite(inquiries_alone, .fini = story_stop);

static struct channel_card channel_of(throng_actor actor)
{
    uint64_t guid = throng_server_guid(rig->server, actor);
    const struct reply *reply = inquire_about(
        ann, (struct inquiry){INQUIRY_CHANNEL, .actor = world_actor_index(rig->world, guid),
                              .guid = guid});
    cr_assert_eq(reply->outcome, REPLY_WHOLE);
    return reply->channels[0];
}

Test(inquiries, a_channel_is_followed_from_none_to_open_and_through_a_change_that_is_not_acked)
{
    throng_actor actor = game_spawn(rig, plain, 1000, 0);
    game_frames(rig, SECOND);
    cr_assert_str_eq(channel_of(actor).state, "none");

    ann->down.loss = 1;
    game_move(rig, actor, 10, 0);
    game_frames(rig, 3);
    cr_assert_str_eq(channel_of(actor).state, "opening");
    cr_assert_eq(channel_of(actor).acked_frame, CHANNEL_UNKNOWN);

    ann->down.loss = 0;
    game_frames(rig, 2 * SECOND);
    struct channel_card card = channel_of(actor);
    cr_assert(strcmp(card.state, "open") == 0 && card.is_current && card.priority == 0);
    cr_assert_eq(card.weight, rig->options.model.sight_weight);
    cr_assert(card.sent_ago_ms > 1000 && card.sent_ago_ms < 2000, "%lu", card.sent_ago_ms);

    ann->down.loss = 1;
    game_set(rig, actor, HEALTH, throng_uint(3));
    game_frames(rig, 3);
    cr_assert_not(channel_of(actor).is_current);
    cr_assert_eq(channel_of(actor).acked_frame, card.acked_frame);
    cr_assert_lt(channel_of(actor).sent_ago_ms, 150);
}

Test(inquiries, pages_of_channels_name_each_replica_once)
{
    add_walkers(MOST_WALKERS);
    walkers_demand();
    bool named[MOST_WALKERS] = {0};
    uint32_t count = 0, pages = 0;
    for (uint32_t from = 0; from || !pages; pages++) {
        const struct reply *reply =
            inquire_about(ann, (struct inquiry){INQUIRY_CHANNELS, .from = from});
        for (uint32_t i = 0; i < reply->count; i++, count++)
            for (uint32_t walker = 0; walker < MOST_WALKERS; walker++)
                named[walker] ^=
                    throng_server_guid(rig->server, walkers[walker]) == reply->channels[i].guid;
        from = reply->next;
    }
    cr_assert(pages > 1 && count == MOST_WALKERS && !memchr(named, 0, sizeof named));
    cr_assert_eq(card_of(ann).channels, MOST_WALKERS);
}

Test(inquiries, an_asker_that_never_comes_back_does_not_keep_the_desk)
{
    game_frames(rig, SECOND);
    uint64_t abandoned = 0;
    shard_inquire(rig->shards[0], &(struct inquiry){.kind = INQUIRY_CLIENT}, &abandoned,
                  rig->now.us);
    const struct reply *reply = inquire((struct inquiry){.kind = INQUIRY_CLIENTS});
    cr_assert(reply->count == 1 && reply->clients[0].client_id == ann->id && !reply->next);
}

Test(inquiries, a_shard_does_not_answer_from_an_older_frame_than_the_asker_has_seen)
{
    game_frames(rig, SECOND);
    struct inquiry inquiry = {INQUIRY_CLIENTS, .least_frame = world_status(rig->world).frame + 1};
    uint64_t ticket = 0;
    for (int ms = 0; ms < 10; ms++, rig_run_ms(rig, 1))
        cr_assert_null(shard_inquire(rig->shards[0], &inquiry, &ticket, rig->now.us));
    game_spawn(rig, plain, 0, 0);
    rig_frame(rig);
    const struct reply *reply = shard_inquire(rig->shards[0], &inquiry, &ticket, rig->now.us);
    cr_assert(reply && reply->frame == inquiry.least_frame);
}

Test(inquiries_alone, one_shards_ticket_does_not_fetch_somebody_elses_reply_from_another)
{
    struct rig_options options = rig_defaults();
    options.capacity.shards = 2;
    story_start_alone(options);
    struct inquiry mine = {.kind = INQUIRY_CHANNEL}, theirs = {.kind = INQUIRY_CLIENTS};
    uint64_t my_ticket = 0, their_ticket = 0;
    shard_inquire(rig->shards[0], &mine, &my_ticket, rig->now.us);
    shard_inquire(rig->shards[1], &theirs, &their_ticket, rig->now.us);
    rig_run_ms(rig, 1);
    cr_assert_null(shard_inquire(rig->shards[1], &mine, &my_ticket, rig->now.us));
    cr_assert_not_null(shard_inquire(rig->shards[1], &theirs, &their_ticket, rig->now.us));
}

Test(inquiries, a_card_has_the_paths_round_trip_and_what_is_sent)
{
    add_walkers(100);
    double bytes_per_s = walkers_demand() / 8;
    struct client_card card = card_of(ann);
    cr_assert_str_eq(card.state, "playing");
    cr_assert(card.rtt_us >= 2 * DELAY_MS * US_PER_MS && card.rtt_us < 100 * US_PER_MS);
    cr_assert_float_eq(card.sent_bytes_per_s, bytes_per_s, 0.35 * bytes_per_s);
    ann->up.loss = 1;
    walk(2 * SECOND);
    cr_assert_str_eq(card_of(ann).state, "silent");
    cr_assert_gt(card_of(ann).packets_lost, 0);
}

Test(inquiries, a_client_is_saturated_for_as_long_as_its_ticks_do_not_fit)
{
    add_walkers(MOST_WALKERS);
    narrow(NARROW_BITS_PER_S, LONGEST_WAIT_MS);
    walk(SETTLING);
    cr_assert(card_of(ann).is_saturated);
    expect_walkers_to_converge();
    game_frames(rig, SECOND);
    cr_assert_not(card_of(ann).is_saturated);
}

/* The tally ----------------------------------------------------------------------------------- */

static struct spending spent_on(int property)
{
    return shard_property_spending(rig->shards[0], 0, (uint32_t)property);
}

Test(inquiries, with_few_clients_the_tally_is_exact_and_charges_only_what_changed)
{
    add_walkers(100);
    walkers_demand();
    game_frames(rig, SECOND);
    struct spending health = spent_on(HEALTH), yaw = spent_on(YAW);
    game_frames(rig, 1);
    for (uint32_t frame = 0; frame < 2 * SECOND; frame++) {
        for (uint32_t i = 0; i < 100; i++)
            game_set(rig, walkers[i], HEALTH, throng_uint(frame));
        rig_frame(rig);
    }
    game_frames(rig, SECOND);
    cr_assert_eq(spent_on(HEALTH).updates - health.updates, 100 * 2 * SECOND);
    cr_assert_leq(spent_on(YAW).updates - yaw.updates, 100 * 16, "a delta reaches back so far");

    struct spending all = shard_class_spending(rig->shards[0], 0);
    uint64_t payload = rig_counter(rig, COUNTER_PAYLOAD_BYTES), of_properties = 0;
    for (int property = 0; property < GAME_PROPERTIES; property++)
        of_properties += spent_on(property).bytes;
    cr_assert_eq(all.updates, rig_counter(rig, COUNTER_UPDATES));
    cr_assert(all.bytes < payload && all.bytes > 0.85 * (double)payload);
    cr_assert(of_properties < all.bytes && of_properties > all.bytes / 2);
}

Test(inquiries, with_more_clients_the_tally_and_the_histograms_are_scaled_up)
{
    for (uint64_t id = 2; id <= 3 * TALLIED_IN_PASS + 1; id++)
        game_view(rig_dial(rig, id), id % 2 ? 0 : 9000, 0);
    add_walkers(20);
    walk(10 * SECOND);
    double updates = (double)rig_counter(rig, COUNTER_UPDATES);
    cr_assert_float_eq(shard_class_spending(rig->shards[0], 0).updates, updates, 0.05 * updates);

    const struct meters *meters = shard_meters(rig->shards[0]);
    uint64_t passes = 0, ticks = 0;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        passes += meter_read(&meters->passes.counts[i]);
        ticks += meter_read(&meters->latency.counts[i]);
    }
    double served = (double)rig_counter(rig, COUNTER_CLIENT_TICKS);
    cr_assert_leq(rig_counter(rig, COUNTER_PASSES) - passes, 1);
    cr_assert_float_eq(ticks, served, 0.05 * served);
    cr_assert_eq(meter_read(&meters->pools[POOL_CONNECTIONS].used), 3 * TALLIED_IN_PASS + 1);
}

Test(inquiries_alone, the_pool_of_channels_reads_as_full_once_spawns_wait_for_it)
{
    struct rig_options options = rig_defaults();
    options.capacity.channels_per_connection = 128;
    options.model.rate_bytes_per_s = 2000000;
    story_start_alone(options);
    for (int i = 0; i < 1900; i++)
        game_spawn(rig, plain, 1, 0);
    const struct meters *meters = shard_meters(rig->shards[0]);
    for (uint64_t id = 1; !rig_counter(rig, COUNTER_CHANNELS_REFUSED); id++) {
        game_frames(rig, 2);
        cr_assert_lt(meters->pools[POOL_CHANNEL_BLOCKS].used,
                     meters->pools[POOL_CHANNEL_BLOCKS].capacity);
        game_join(rig, id);
        game_frames(rig, 10);
    }
    game_frames(rig, 2);
    cr_assert_eq(meters->pools[POOL_CHANNEL_BLOCKS].used,
                 meters->pools[POOL_CHANNEL_BLOCKS].capacity);
}

Test(inquiries, a_time_on_a_bound_counts_in_that_bucket)
{
    for (unsigned bucket = 0; bucket + 1 < HISTOGRAM_BUCKETS; bucket++) {
        struct histogram histogram = {0};
        histogram_add(&histogram, histogram_bound_us(bucket), 2);
        histogram_add(&histogram, histogram_bound_us(bucket) + 1, 3);
        cr_assert(histogram.counts[bucket] == 2 && histogram.counts[bucket + 1] == 3);
    }
}
