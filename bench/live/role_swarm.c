/* The swarm's process: it polls its wire on the real clock, and sleeps when that is empty. */
#include <stdlib.h>

#include "bench/check/round.h"
#include "bench/host.h"
#include "bench/live/roles.h"

enum {
    SETTLE_POLL_US = 100 * US_PER_MS,
    /* How much longer than the model's slack a slow machine, and repeated loss, may take. */
    SETTLE_PATIENCE_US = 5 * US_PER_S,
    SETTLE_PATIENCE_ROUND_TRIPS = 30,
};

static struct wire *(*const wire_openers[PORT_KIND_COUNT])(const struct wire_config *,
                                                           struct throng_error *) = {
    [PORT_MEMIF] = memif_wire_open,
    [PORT_SOCKET] = socket_wire_open,
    [PORT_AF_PACKET] = packet_wire_open,
    [PORT_AF_XDP] = packet_wire_open,
};

struct run {
    const struct script *script;
    struct swarm *swarm;
    uint64_t rtt_us, idle_us;
    uint64_t look_us, give_up_us; /* for the settled world; 0 until it is at rest */
};

/* It waits out the lingering first, so that it also sees a close that should not have come. */
static void settle(struct run *run, uint64_t now_us)
{
    if (!run->look_us) {
        const struct options *options = run->script->options;
        swarm_cue(run->swarm, CUE_HUSH, now_us);
        run->look_us = now_us + checker_linger_us(&options->scene, run->rtt_us);
        run->give_up_us = run->look_us + SETTLE_PATIENCE_US +
                          SETTLE_PATIENCE_ROUND_TRIPS * run->rtt_us +
                          round_patience_us(&options->scene, options->tick_hz);
    }
    if (now_us < run->look_us)
        return;
    run->look_us = now_us + SETTLE_POLL_US;
    if (now_us < run->give_up_us && !swarm_is_settled(run->swarm, false))
        return;
    swarm_is_settled(run->swarm, true);
    run->script->stage->swarm.judged = true;
}

static void take_sample(struct run *run, uint64_t now_us)
{
    struct stage *stage = run->script->stage;
    stage->swarm.sample.at_us = now_us;
    stage->swarm.sample.idle_us = run->idle_us;
    swarm_tally(run->swarm, &stage->swarm.sample.tally);
    stage->swarm.samples_taken++;
}

static void play(struct run *run)
{
    struct stage *stage = run->script->stage;
    while (stage->director.phase < PHASE_LEAVE) {
        swarm_cue(run->swarm, stage->director.cue, host_now_us());
        bool behind = swarm_poll(run->swarm);
        uint64_t now_us = host_now_us();
        if (stage->simulation.at_rest && !stage->swarm.judged)
            settle(run, now_us);
        if (stage->swarm.samples_taken < stage->director.samples_wanted)
            take_sample(run, now_us);
        if (!behind) {
            host_sleep_us(SWARM_NAP_US);
            run->idle_us += SWARM_NAP_US;
        }
    }
    swarm_leave(run->swarm, host_now_us());
}

int role_swarm(void *context)
{
    const struct script *script = context;
    const struct options *options = script->options;
    struct stage *stage = script->stage;
    const struct target *origin = &script->site->appliances[ORIGIN];
    struct wire_config config = {options->clients, options->shards, origin->address,
                                 origin->run_dir};
    struct wire *wire = wire_openers[options->port](&config, &stage->swarm.error);
    if (!wire)
        return EXIT_FAILURE;

    while (!record_applied(script->record) && stage->director.phase < PHASE_LEAVE)
        host_sleep_us(US_PER_MS);
    if (stage->director.phase < PHASE_LEAVE) {
        struct run run = {script, .rtt_us = (uint64_t)(options->rtt_ms * US_PER_MS)};
        struct swarm_config swarm = target_swarm_config(origin, options, wire);
        swarm.edges = &script->site->addresses[ORIGIN + 1];
        swarm.edge_count = options->edges;
        swarm.scene = &script->record->scene;
        swarm.record = script->record;
        run.swarm = swarm_create(&swarm, host_now_us());
        play(&run);
        swarm_destroy(run.swarm);
    }

    /* memif unmaps its rings when the other end goes, even under a thread that is polling them. */
    stage->swarm.parked = true;
    while (stage->director.phase < PHASE_EXIT)
        host_sleep_us(US_PER_MS);
    wire->close(wire);
    return EXIT_SUCCESS;
}
