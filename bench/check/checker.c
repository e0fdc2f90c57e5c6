#include "bench/check/checker.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/check/strip.h"
#include "bench/host.h"
#include "protocol/base/buffer.h"
#include "protocol/base/error.h"
#include "protocol/base/map.h"

enum {
    /* How late the model lets the appliance notice that an actor came into range, or left it. */
    NOTICE_US = 150 * US_PER_MS
};

struct waiting {
    struct witness *witness;
    struct sighting sighting;
};

struct checker {
    const struct record *record;
    uint64_t rtt_us;
    double rounding_cm; /* an appliance may reckon distances in floats */
    struct map actors;  /* by NetGUID */
    struct strip props;
    uint32_t *held_in, audit_number; /* by actor: the last audit that found it held */
    struct buffer waiting;
    struct findings findings;
};

/* One look at all that a client holds. The steps rise in this order. */
struct audit {
    struct witness *witness;
    uint64_t lingering; /* what has been out of range since this step must be gone */
    uint64_t noticed;   /* what has been in range since this step must be there, and as new */
    uint64_t newest;
    bool settled, counts;
    uint32_t differences;
    bool widened;
};

static const struct {
    const char *name, *complaint;
} mismatches[] = {
#define X(NAME, name, complaint) {name, complaint},
    MISMATCHES(X)
#undef X
};

const char *mismatch_name(enum mismatch mismatch)
{
    return mismatches[mismatch].name;
}

uint64_t checker_linger_us(const struct scene *scene, uint64_t rtt_us)
{
    return (uint64_t)(scene->relevant_timeout_s * US_PER_S) + 2 * NOTICE_US + rtt_us;
}

uint64_t findings_mismatches(const struct findings *findings)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < MISMATCH_COUNT; i++)
        sum += findings->mismatches[i];
    return sum;
}

static void blame(struct checker *checker, struct witness *witness, enum mismatch mismatch,
                  uint64_t guid, uint64_t frame)
{
    if (!findings_mismatches(&checker->findings))
        error_set(&checker->findings.first, THRONG_CONFLICT,
                  "%s: on client %u in frame %" PRIu64 ", NetGUID %" PRIu64 " %s",
                  mismatches[mismatch].name, witness->player, frame, guid,
                  mismatches[mismatch].complaint);
    checker->findings.mismatches[mismatch]++;
    witness->mismatched = true;
}

/* Each change --------------------------------------------------------------------------------- */

/* `players` are the poses in the sighting's frame, or NULL if the record has no such step. */
static void judge_sighting(struct checker *checker, struct witness *witness,
                           const struct sighting *sighting, const struct pose *players)
{
    const struct record *record = checker->record;
    uint32_t actor = map_get(&checker->actors, sighting->guid), first_prop = record->scene.players;
    if (actor == MAP_NONE)
        blame(checker, witness, MISMATCH_EXTRA, sighting->guid, sighting->frame);
    else if (!players && record_oldest(record) > 1)
        checker->findings.unjudged++;
    else if (!players ||
             !pose_equal(&sighting->pose,
                         actor < first_prop ? &players[actor] : &record->props[actor - first_prop]))
        blame(checker, witness, MISMATCH_TORN, sighting->guid, sighting->frame);
    checker->findings.sightings++;
}

void checker_sight(struct checker *checker, struct witness *witness,
                   const struct sighting *sighting, uint64_t previous_frame)
{
    if (sighting->frame < previous_frame)
        blame(checker, witness, MISMATCH_BACKWARDS, sighting->guid, sighting->frame);
    struct waiting waiting = {witness, *sighting};
    if (!buffer_append(&checker->waiting, &waiting, sizeof waiting))
        host_must(NULL);
}

void checker_catch_up(struct checker *checker)
{
    const struct waiting *waiting = (const void *)checker->waiting.data;
    size_t count = checker->waiting.size / sizeof *waiting, done = 0;
    while (done < count && record_knows(checker->record, waiting[done].sighting.frame)) {
        uint64_t frame = waiting[done].sighting.frame;
        uint64_t step = record_step_of(checker->record, frame);
        const struct pose *players = step ? record_pose(checker->record, step, 0) : NULL;
        for (; done < count && waiting[done].sighting.frame == frame; done++)
            judge_sighting(checker, waiting[done].witness, &waiting[done].sighting, players);
    }
    if (done)
        buffer_consume(&checker->waiting, done * sizeof *waiting);
}

/* Audits -------------------------------------------------------------------------------------- */

static void differ(struct checker *checker, struct audit *audit, enum mismatch mismatch,
                   uint64_t guid)
{
    audit->differences++;
    if (audit->counts)
        blame(checker, audit->witness, mismatch, guid, audit->witness->frame);
}

/* Whether the actor was surely in range, or surely out of it, in every step from `step` on. */
static bool stayed(const struct checker *checker, const struct audit *audit, uint32_t actor,
                   uint64_t step, bool in_range)
{
    const struct record *record = checker->record;
    const struct scene *scene = &record->scene;
    double range_cm =
        (actor < scene->players ? scene->player_cull_m : scene->prop_cull_m) * CM_PER_M;
    range_cm += in_range ? -checker->rounding_cm : checker->rounding_cm;
    for (uint64_t at = audit->newest; at >= step; at--)
        if (pose_is_within(record_pose(record, at, actor),
                           record_pose(record, at, audit->witness->player), range_cm) != in_range)
            return false;
    return true;
}

static void audit_held(struct checker *checker, struct audit *audit, const struct sighting *replica)
{
    const struct record *record = checker->record;
    uint32_t actor = map_get(&checker->actors, replica->guid);
    if (actor == MAP_NONE || stayed(checker, audit, actor, audit->lingering, false)) {
        differ(checker, audit, MISMATCH_EXTRA, replica->guid);
        return;
    }
    checker->held_in[actor] = checker->audit_number;
    uint64_t step = record_step_of(record, replica->frame);
    if (step && !pose_equal(&replica->pose, record_pose(record, step, actor)))
        differ(checker, audit, MISMATCH_TORN, replica->guid);
    else if (step < audit->noticed &&
             !pose_equal(&replica->pose, record_pose(record, audit->noticed, actor)))
        differ(checker, audit, MISMATCH_STALE, replica->guid);
}

static void audit_near(struct checker *checker, struct audit *audit, uint32_t actor)
{
    if (checker->held_in[actor] == checker->audit_number ||
        !stayed(checker, audit, actor, audit->noticed, true))
        return;
    uint64_t guid = checker->record->guids[actor];
    uint64_t noticed_us = record_step(checker->record, audit->noticed)->committed_us;
    bool returning = !audit->settled && witness_saw_despawn(audit->witness, guid, noticed_us) &&
                     !stayed(checker, audit, actor, audit->lingering, true);
    if (!returning)
        differ(checker, audit, MISMATCH_MISSING, guid);
}

static void run_audit(struct checker *checker, struct audit *audit, const struct sighting *replicas,
                      size_t count)
{
    const struct scene *scene = &checker->record->scene;
    checker->audit_number++;
    for (size_t i = 0; i < count; i++)
        audit_held(checker, audit, &replicas[i]);

    /* Every player is looked at, so the first test is the cheapest: a square around the eye. */
    int32_t reach_cm = (int32_t)(scene->player_cull_m * CM_PER_M) + 1;
    const struct pose *players = record_pose(checker->record, audit->newest, 0);
    const struct pose *eye = &players[audit->witness->player];
    struct pose corner = {.x_cm = eye->x_cm - reach_cm, .y_cm = eye->y_cm - reach_cm};
    for (uint32_t player = 0, total = scene->players; player < total; player++)
        if (max_u64((uint32_t)(players[player].x_cm - corner.x_cm),
                    (uint32_t)(players[player].y_cm - corner.y_cm)) <= 2U * reach_cm)
            audit_near(checker, audit, player);

    double prop_cull_cm = scene->prop_cull_m * CM_PER_M;
    for (struct strip_run run = strip_near(&checker->props, eye, prop_cull_cm); run.at < run.end;
         run.at++)
        if (pose_is_within(&run.at->pose, eye, prop_cull_cm))
            audit_near(checker, audit, scene->players + run.at->index);
}

/* False while the client is new, or the record does not have the steps. */
static bool plan_audit(const struct checker *checker, const struct witness *witness,
                       struct audit *audit)
{
    const struct record *record = checker->record;
    if (witness->horizon < record_oldest(record) || !record_knows(record, witness->frame))
        return false;
    /* Backwards from the horizon: the scan that closes, the timeout, and the scan that noticed. */
    uint64_t horizon_us = record_step(record, witness->horizon)->committed_us;
    uint64_t timeout_us = checker_linger_us(&record->scene, 0) - NOTICE_US;
    uint64_t began = record_step_of(
        record, witness_frame_at(witness, horizon_us - min_u64(timeout_us, horizon_us)));
    audit->lingering = began ? record_step_before(record, began, NOTICE_US) : 0;
    /* A swarm that is behind is a slower link than the one that was asked for. */
    bool queued = witness->delay_us > NOTICE_US + checker->rtt_us;
    audit->widened = queued;
    uint64_t link_us = checker->rtt_us + (queued ? witness->delay_us : 0);
    audit->noticed = record_step_before(record, witness->horizon, NOTICE_US + link_us);
    audit->newest = record_step_of(record, witness->frame);
    return audit->lingering && audit->noticed &&
           record_step(record, audit->noticed)->frame > witness->first_frame;
}

bool checker_can_audit(const struct checker *checker, const struct witness *witness)
{
    return plan_audit(checker, witness, &(struct audit){0});
}

void checker_audit(struct checker *checker, struct witness *witness,
                   const struct sighting *replicas, size_t count)
{
    struct audit audit = {witness, .counts = true};
    if (!plan_audit(checker, witness, &audit))
        return;
    run_audit(checker, &audit, replicas, count);
    checker->findings.audits++;
    checker->findings.audits_widened += audit.widened;
}

bool checker_is_settled(struct checker *checker, struct witness *witness,
                        const struct sighting *replicas, size_t count, bool final)
{
    uint64_t last = record_applied(checker->record);
    struct audit audit = {witness, last, last, last, .settled = true, .counts = final};
    run_audit(checker, &audit, replicas, count);
    return audit.differences == 0;
}

const struct findings *checker_findings(const struct checker *checker)
{
    return &checker->findings;
}

struct checker *checker_create(const struct record *record, uint64_t rtt_us)
{
    const struct scene *scene = &record->scene;
    struct checker *checker = host_allocate(1, sizeof *checker);
    checker->record = record;
    checker->rtt_us = rtt_us;
    checker->rounding_cm = (scene->side_m + scene->player_cull_m) * CM_PER_M * 0x1p-22;
    checker->props = strip_make(record->props, scene->props);
    checker->held_in = host_allocate(scene_actors(scene), sizeof *checker->held_in);
    for (uint32_t actor = 0; actor < scene_actors(scene); actor++)
        if (!map_put(&checker->actors, record->guids[actor], actor))
            host_must(NULL);
    return checker;
}

void checker_destroy(struct checker *checker)
{
    buffer_free(&checker->waiting);
    map_free(&checker->actors);
    strip_free(&checker->props);
    free(checker->held_in);
    free(checker);
}
