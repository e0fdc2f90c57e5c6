/* What clients get when each tick has the commits of several simulations, and so several frames. */
#include <math.h>

#include "tests/sim/connections/inquiries.h"
#include "tests/sim/simulations/troupe.h"

enum {
    TICK_MS = 40,
    JITTER_MS = 4,
    GLANCE_MS = 10, /* between two drawings */
    PARTS = 4,
};
#define STRIDE_M 0.4
#define GLANCE_M (STRIDE_M * GLANCE_MS / TICK_MS)

/* Simulations that each have a phase and a runner --------------------------------------------- */

static struct runner {
    uint64_t guid;
    double drawn;
    unsigned jerks; /* glances in which it was drawn at under half or over 1.5 times its speed */
    double longest_step, longest_step_back;
} runners[SIMS];
static size_t runner_count = SIMS; /* that run */

static void start_runners(void)
{
    struct rig_options options = rig_defaults();
    options.model.tick_hz = 1000.0 / TICK_MS;
    story_start_alone(options);
    troupe_gather();
    ann = story_dial(7, (struct throng_client_options){.buffer_us = 100 * US_PER_MS});
    ann->up.delay_ms = ann->down.delay_ms = DELAY_MS;
    rig_commit(rig);
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        runners[i] = (struct runner){.guid = sim_guid(&sims[i], sim_spawn(&sims[i], 7))};
}

static void take_step(struct sim *sim, uint64_t due_ms, const char *hands_to)
{
    for (throng_actor it = 0; (it = throng_server_next(sim->server, it));) {
        double x = throng_server_get(sim->server, it, POSITION).as.vector[0] + STRIDE_M;
        SIM_OK(sim, throng_server_set(sim->server, it, POSITION, throng_vec3(x, 0, 0)));
        if (hands_to)
            SIM_OK(sim, throng_server_hand_over(sim->server, it, hands_to));
    }
    SIM_OK(sim, throng_server_commit_at(sim->server, due_ms * US_PER_MS));
    sim_carry(sim);
}

static void glance(struct runner *runner)
{
    const struct throng_replica *replica = throng_client_find(ann->client, runner->guid);
    double drawn = throng_replica_get_smooth(replica, POSITION).as.vector[0];
    double step = drawn - runner->drawn;
    runner->jerks += fabs(step / GLANCE_M - 1) > 0.5;
    runner->longest_step = fmax(runner->longest_step, step);
    runner->longest_step_back = fmax(runner->longest_step_back, -step);
    runner->drawn = drawn;
}

/* West's ticks are so much later than east's. In the first, `giver` hands all to the other. */
static void run(unsigned ticks, unsigned phase_ms, const struct sim *giver)
{
    for (struct runner *it = runners; it < runners + COUNT_OF(runners); it++)
        *it = (struct runner){it->guid, .drawn = it->drawn};
    for (; ticks; ticks--, giver = NULL) {
        uint64_t start_ms = rig->now.us / US_PER_MS, late_ms[SIMS];
        uint64_t due_ms[SIMS] = {start_ms, start_ms + phase_ms, start_ms + 1};
        for (size_t i = 0; i < SIMS; i++)
            late_ms[i] = rig_pick(rig, JITTER_MS);
        for (uint64_t ms = 0; ms < TICK_MS; ms++) {
            for (size_t i = 0; i < runner_count; i++) {
                if (start_ms + ms == due_ms[i] + late_ms[i])
                    take_step(&sims[i], due_ms[i], giver == &sims[i] ? sims[!i].name : NULL);
                if (ms % GLANCE_MS == 0)
                    glance(&runners[i]);
            }
            rig_run_ms(rig, 1);
        }
    }
}

static void expect_even_motion(unsigned phase_ms, const struct sim *giver, size_t count)
{
    start_runners();
    runner_count = count;
    run(75, phase_ms, giver);
    run(75, phase_ms, NULL);
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(runners[i].jerks, 0, "runner %zu of %zu jerks %u times at a phase of %u ms", i,
                     count, runners[i].jerks, phase_ms);
    troupe_stop();
}

Test(interleaving, the_actors_of_all_simulations_move_evenly_at_any_phase)
{
    for (unsigned phase_ms = 0; phase_ms <= TICK_MS - JITTER_MS; phase_ms += 2)
        for (size_t count = 2; count <= SIMS; count++)
            expect_even_motion(phase_ms, NULL, count);
}

Test(interleaving, they_do_when_the_leader_has_given_its_own_away)
{
    expect_even_motion(0, EAST, 2);
    expect_even_motion(2, EAST, 3);
}

Test(interleaving, an_actor_that_changes_hands_is_off_for_two_ticks_and_never_goes_back)
{
    for (unsigned phase_ms = 0; phase_ms <= TICK_MS - JITTER_MS; phase_ms += 6) {
        start_runners();
        run(75, phase_ms, NULL);
        for (struct sim *giver = EAST; giver <= WEST; giver++) {
            run(25, phase_ms, giver);
            cr_assert_eq(holder_of(runners[0].guid), giver == EAST ? WEST : EAST);
            cr_expect(runners[0].jerks <= 2 * TICK_MS / GLANCE_MS &&
                          runners[0].longest_step < 2.2 * GLANCE_M && !runners[0].longest_step_back,
                      "at %u ms: %u jerks, %g m on, %g m back", phase_ms, runners[0].jerks,
                      runners[0].longest_step, runners[0].longest_step_back);
        }
        troupe_stop();
    }
}

/* Walkers that are committed a part at a time ------------------------------------------------- */

/* Returns the bytes that were sent toward Ann. */
static uint64_t walk_in_parts(unsigned ticks, unsigned count)
{
    static unsigned step;
    uint64_t before = ann->wire_bytes_down;
    for (; ticks; ticks--, step++) {
        for (unsigned i = 0; i < count; i++) {
            game_move(rig, walkers[i], step * 0.05, step * 0.05 - i % 37);
            if ((i + 1) % (count / PARTS) == 0)
                rig_commit(rig);
        }
        rig_frame(rig);
    }
    return ann->wire_bytes_down - before;
}

Test(interleaving, deltas_are_short_again_after_an_outage, .init = paths_start, .fini = rules_stop)
{
    add_walkers(100);
    ann->up.delay_ms = ann->down.delay_ms = 50;
    walk_in_parts(3 * SECOND, 100);
    uint64_t usual = walk_in_parts(SECOND, 100);
    ann->up.loss = 1;
    walk_in_parts(SECOND / 2, 100);
    ann->up.loss = 0;
    walk_in_parts(10 * SECOND, 100);
    uint64_t bytes = walk_in_parts(SECOND, 100);
    cr_assert_leq(bytes, usual * 21 / 20, "%lu bytes, and %lu before", bytes, usual);
}

Test(interleaving, a_crowd_waits_by_the_clock, .init = paths_start, .fini = rules_stop)
{
    plain = game_class(rig, (struct throng_class_spec){.nearest = 1});
    add_walkers(PARTS);
    walk_in_parts(SECOND, PARTS);
    ann->down.loss = 1;
    walk_in_parts(SECOND, PARTS);
    struct channel_card card =
        inquire_about(ann, (struct inquiry){.kind = INQUIRY_CHANNELS})->channels[0];
    cr_assert_float_eq(card.priority / card.weight, 1, 0.2, "%g s", card.priority / card.weight);
}
