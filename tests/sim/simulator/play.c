#include <stdlib.h>

#include "tests/sim/simulator/steps.h"

enum {
    ROUNDS = 200
};

/* SplitMix64. */
uint64_t play_bits(struct play *play)
{
    uint64_t bits = play->dice += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint32_t play_actor_named(const struct play *play, uint64_t name)
{
    uint32_t actor = map_get(&play->actor_by_handle, name);
    if (actor == MAP_NONE)
        actor = map_get(&play->actor_by_guid, name);
    return actor == MAP_NONE ? 0 : actor;
}

uint32_t play_client_named(const struct play *play, uint64_t id)
{
    uint32_t client = 0;
    while (client < REF_CLIENTS && play->clients[client].id != id)
        client++;
    play_require(play, client < REF_CLIENTS, "a client was made up");
    return client;
}

static uint64_t choose_features(struct play *play)
{
    uint64_t features = 0;
    for (uint32_t feature = 0, in_4 = 1 + play_pick(play, 4); feature < FEATURES; feature++)
        features |= (uint64_t)(play_pick(play, 4) < in_4) << feature;
    return features;
}

static struct rig_options choose_options(struct play *play, uint64_t seed)
{
    struct rig_options options = rig_defaults();
    options.seed = seed;
    options.capacity.shards = 1 + play_pick(play, RIG_SHARDS);
    options.capacity.connections = (uint32_t)ONE_OF(play, 16, RIG_PLAYERS);
    options.capacity.actors = (uint32_t)ONE_OF(play, REF_ACTORS + PLAY_INSTANCES, 5000);
    options.capacity.crowd_channels_per_connection = (uint32_t)ONE_OF(play, 0, 64);
    options.needs_steering = play_one_in(play, 3);
    options.callbacks.called = upstream_on_called;
    options.callbacks.recovered = recovery_on_recovered;
    options.callbacks.ready = joining_on_ready;

    struct model *model = &options.model;
    model->tick_hz = ONE_OF(play, 30, 30, 30, 15, 60);
    model->units_per_metre = ONE_OF(play, 1, 1, 100);
    model->rate_bytes_per_s = ONE_OF(play, 4000, 20000, 100000, 100000, 500000, 2000000);
    model->client_ticks_per_s = ONE_OF(play, 0, 0, 0, 0, 0, 0, 40, 100);
    model->lan = play_one_in(play, 2);
    model->relevant_timeout_s = ONE_OF(play, 0, 1, 2, 5);
    model->notice_s = ONE_OF(play, 0.15, 0.15, 0, 0.5);
    model->await_admission = play_has(play, FEATURE_JOINING) && play_one_in(play, 2);
    model->adaptive_idle_s = ONE_OF(play, 2, 0.3);
    model->adaptive_slide_s = ONE_OF(play, 5, 1);
    if (seed % 8 == 7)
        model->initial_bytes_per_s = model_defaults().initial_bytes_per_s;

    /* Frames and milliseconds each pass 2^32 during some plays. */
    options.first_frame = play_one_in(play, 2) ? 0 : UINT32_MAX - play_pick(play, ROUNDS);
    options.first_us =
        (play_one_in(play, 2) ? 60000 : UINT32_MAX - play_pick(play, 6000)) * (uint64_t)US_PER_MS;
    return options;
}

static void on_polled(struct rig *rig)
{
    /* What the feed is about to tell of is in the newest frame already. */
    size_t untold;
    session_output(rig->session, &untold);
    if (!rig->control_stalled && !untold)
        ledger_keep_time(rig->user);
    outages_step(rig->user, untold);
    audit_step(rig->user);
    operator_step(rig->user);
}

/* Mostly a tick; sometimes none, so that a pass skips frames; seldom enough for all to rest. */
static void pass_time(struct play *play)
{
    uint32_t tick_ms = (uint32_t)(model_tick_us(&play->history.model) / US_PER_MS);
    uint32_t ms = play_one_in(play, 3) ? play_pick(play, 2 * tick_ms) : tick_ms;
    if (play_one_in(play, 6))
        ms = 0;
    if (play_one_in(play, 60))
        ms = (uint32_t)ONE_OF(play, 300, 700, 2500);
    rig_run_ms(play->rig, ms);
}

static void play_rounds(struct play *play)
{
    play->copies = copies_open(play->rig, play->tallies);
    script_begin(play);
    bool is_committed = false;
    for (int round = 0; round < ROUNDS; round++) {
        copies_round(play->copies);
        faults_round(play);
        outages_round(play, is_committed);
        if (!play->is_restoring)
            joining_round(play);
        levels_round(play);
        script_round(play);
        /* Otherwise time passes in the middle of a commit, of which nothing may show. */
        is_committed = !play_one_in(play, 12);
        if (is_committed)
            ledger_commit(play);
        pass_time(play);
    }
    outages_end(play);
    ledger_commit(play);
    copies_close(play->copies);
}

static void check_guids(const struct play *play)
{
    for (uint32_t actor = 1; actor < play->draft->end; actor++) {
        const struct play_actor *it = &play->actors[actor];
        play_require(play,
                     throng_server_guid(play->rig->server, it->handle) ==
                         (play->draft->actors[actor].alive ? it->guid : 0),
                     "the server has the wrong NetGUID for an actor");
    }
    play_require(play, history_last(&play->history)->world == play->commits[play->commit_count - 1],
                 "the last commit was never applied");
}

void play_seed(uint64_t seed, struct play_tallies *tallies)
{
    struct play *play = calloc(1, sizeof *play);
    assert(play);
    play->dice = play->operator_dice = seed;
    play->tallies = tallies;
    outages_begin(play, seed);
    play->features = choose_features(play);
    play->values.allowance_bytes = (size_t)ONE_OF(play, 10000, 100000);
    struct rig *rig = play->rig = rig_create(choose_options(play, seed));
    rig->user = play;
    rig->taps = (struct rig_taps){on_polled, ledger_read_feed, audit_sent, audit_heard};
    play->metre = rig->options.model.units_per_metre;
    play->extent = ONE_OF(play, 30, 100, 200, 400, 1000) * play->metre;
    for (uint32_t client = 1; client < REF_CLIENTS; client++)
        play->clients[client].id = play_bits(play) >> client;

    schema_choose(play);
    ledger_open(play);
    levels_choose(play);
    play_rounds(play);
    faults_heal(play);
    convergence_audit(play);
    check_guids(play);
    tallies->merged_commits += throng_server_stats(rig->server).commits_merged;
    tallies->hand_overs += rig_counter(rig, COUNTER_FORWARDED);
    tallies->address_changes += rig_counter(rig, COUNTER_ADDRESS_CHANGES);
    tallies->slowdowns += rig_counter(rig, COUNTER_SLOWDOWNS);
    rig->taps = (struct rig_taps){0};
    for (uint32_t client = 0; client < REF_CLIENTS; client++)
        operator_check_end(play, play->clients[client].visit);

    for (uint32_t i = 0; i < rig->player_count; i++) {
        throng_client_destroy(play->visits[i]->witness.client);
        free(play->visits[i]->real.items);
        free(play->visits[i]->witness.items);
        free(play->visits[i]->wiretap);
        free(play->visits[i]);
    }
    levels_close(play);
    ledger_close(play);
    rig_destroy(rig);
    free(play);
}
