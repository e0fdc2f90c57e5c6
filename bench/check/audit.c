/* Audits: all that a client holds, against all that it should. */
#include "bench/check/audit.h"

#include "bench/check/round.h"

enum {
    /* Items wait for the ack of their actor's open, and a loss holds up all that follow it. */
    INVENTORY_SLACK_US = US_PER_S,
    /*
     * With half of the bytes that it needs, a client's actors of the least weight wait for up to
     * these two together. One that has no channel counts as having waited the second already.
     */
    SHORT_BUDGET_SLACK_US = 500 * US_PER_MS,
    SPAWN_WAIT_US = US_PER_S,
    PACED_JOLT_US = 250 * US_PER_MS, /* what the egress limit's own pacing can look like */
    JOLT_SLACK_US = US_PER_S,
    /* A close whose ack a queue holds up counts as lost, until the timeout has doubled enough. */
    CLOSE_DELAYS = 4,
};

/* The oldest step that may be what the appliance has of the actor in `step`. 0 is unknown. */
static uint64_t oldest_shown(const struct checker *checker, const struct audit *audit,
                             uint32_t actor, uint64_t step)
{
    uint64_t lag_us = audit->settled ? 0 : judge_lag_us(checker->record, actor);
    return lag_us ? record_step_before(checker->record, step, lag_us) : step;
}

/* Whether the actor was surely in range, or surely out of it, in every step from `step` on. */
static bool stayed(const struct checker *checker, const struct audit *audit, uint32_t actor,
                   uint64_t step, bool in_range)
{
    const struct record *record = checker->record;
    const struct scene *scene = &record->scene;
    double range_cm =
        (actor < record->movers ? scene->mover_cull_m : scene->prop_cull_m) * CM_PER_M;
    range_cm += in_range ? -checker->rounding_cm : checker->rounding_cm;
    bool lags = judge_lag_us(record, actor);
    for (uint64_t at = audit->newest; at >= step; at--) {
        const struct pose *eye = record_pose(record, at, audit->witness->player);
        if (pose_is_within(record_pose(record, at, actor), eye, range_cm) != in_range)
            return false;
        for (uint64_t shown = lags ? oldest_shown(checker, audit, actor, at) : at; shown < at;
             shown++)
            if (!shown ||
                pose_is_within(record_pose(record, shown, actor), eye, range_cm) != in_range)
                return false;
    }
    return true;
}

static void audit_held(struct checker *checker, struct audit *audit, const struct sighting *replica)
{
    const struct record *record = checker->record;
    uint32_t actor = judge_actor(checker, replica);
    if (actor == MAP_NONE || stayed(checker, audit, actor, audit->lingering, false)) {
        audit_differ(checker, audit, MISMATCH_EXTRA, replica->guid);
        return;
    }
    checker->held_in[actor] = checker->audit_number;
    uint64_t step = record_step_of(record, replica->frame);
    bool has_had_turn = record->scene.nearest && replica->frame >= audit->round_frame;
    uint64_t fresh = has_had_turn ? 0 : oldest_shown(checker, audit, actor, audit->fresh);
    if (step && !judge_is_whole(record, audit->witness, replica, actor, step))
        audit_differ(checker, audit, MISMATCH_TORN, replica->guid);
    else if (fresh && !judge_matches(record, audit->witness, replica, actor, fresh,
                                     max_u64(step, audit->noticed)))
        audit_differ(checker, audit, MISMATCH_STALE, replica->guid);
    else if (replica->gear && audit->stocked &&
             !judge_inventory(record, actor, replica->gear, audit->stocked,
                              stayed(checker, audit, actor, audit->stocked, true)))
        audit_differ(checker, audit, MISMATCH_ITEM, replica->guid);
}

static void audit_near(struct checker *checker, struct audit *audit, uint32_t actor)
{
    if (checker->held_in[actor] == checker->audit_number ||
        !stayed(checker, audit, actor, audit->noticed, true))
        return;
    uint64_t guid = checker->record->guids[actor];
    uint64_t noticed_us = record_step(checker->record, audit->noticed)->committed_us;
    uint64_t delay_us = audit->witness->delay_us;
    bool acks_are_late = delay_us > WITNESS_JOLT_US + checker->rtt_us;
    uint64_t since_us =
        noticed_us - min_u64(acks_are_late ? CLOSE_DELAYS * delay_us : 0, noticed_us);
    bool returning = !audit->settled && witness_saw_despawn(audit->witness, guid, since_us) &&
                     !stayed(checker, audit, actor, audit->lingering, true);
    if (!returning)
        audit_differ(checker, audit, MISMATCH_MISSING, guid);
}

/*
 * A mover is missing only if it was in range in every step of a span. So any one of those steps
 * will do to find them by, and one strip serves all audits of several frames.
 */
static void audit_other_movers(struct checker *checker, struct audit *audit)
{
    const struct record *record = checker->record;
    if (checker->movers_step < audit->noticed || checker->movers_step > audit->newest) {
        checker->movers_step = max_u64(audit->noticed, audit->newest - 1);
        strip_refill(&checker->movers, record_pose(record, checker->movers_step, 0));
    }
    struct pose eye = *record_pose(record, checker->movers_step, audit->witness->player);
    uint32_t reach_cm = (uint32_t)(record->scene.mover_cull_m * CM_PER_M) + 1;
    for (struct strip_run run = strip_near(&checker->movers, &eye, reach_cm); run.at < run.end;
         run.at++)
        if (pose_is_in_square(&run.at->pose, &eye, reach_cm) &&
            pose_is_within(&run.at->pose, &eye, reach_cm))
            audit_near(checker, audit, run.at->index);
}

static void audit_other_props(struct checker *checker, struct audit *audit)
{
    const struct record *record = checker->record;
    const struct pose *eye = record_pose(record, audit->newest, audit->witness->player);
    double cull_cm = record->scene.prop_cull_m * CM_PER_M;
    for (struct strip_run run = strip_near(&checker->props, eye, cull_cm); run.at < run.end;
         run.at++)
        if (pose_is_within(&run.at->pose, eye, cull_cm))
            audit_near(checker, audit, record->movers + run.at->index);
}

static void run_audit(struct checker *checker, struct audit *audit, const struct sighting *replicas,
                      size_t count)
{
    checker->audit_number++;
    const struct pose *poses = record_pose(checker->record, audit->newest, 0);
    for (size_t i = 0; i < count; i++)
        judge_prefetch(checker->record, poses, &replicas[i]);
    for (size_t i = 0; i < count; i++)
        (replicas[i].shot ? audit_held_shot : audit_held)(checker, audit, &replicas[i]);
    audit_other_shots(checker, audit);
    audit_other_movers(checker, audit);
    audit_other_props(checker, audit);
    judge_lanes(checker, audit->witness);
}

/* Whether the client had joined by this step, which may be 0. */
static bool is_due(const struct record *record, const struct witness *witness, uint64_t step)
{
    return step &&
           record_step(record, step)->frame > max_u64(witness->first_frame, witness->synced_frame);
}

/* How long a spawn may wait for its turn in this client's budget. */
static uint64_t budget_slack_us(const struct checker *checker, const struct witness *witness)
{
    if (!checker_expects_saturation(checker))
        return 0;
    if (witness->jolt_us > (checker->short_budgets ? PACED_JOLT_US : WITNESS_JOLT_US))
        return JOLT_SLACK_US;
    return checker->short_budgets ? SHORT_BUDGET_SLACK_US : 0;
}

/* A round is counted in frames that the client got, so that a slow machine does not use it up. */
static void plan_round(const struct checker *checker, const struct witness *witness,
                       uint64_t link_us, struct audit *audit)
{
    const struct record *record = checker->record;
    uint64_t slack = (NOTICE_US + link_us) * record->tick_hz / US_PER_S + WITNESS_REPAIR_FRAMES;
    uint64_t frames = round_frames(&record->scene, record->tick_hz, link_us > NOTICE_US) + slack;
    audit->round_frame = checker->short_budgets ? 0 : witness_calm_frame(witness, frames);
    audit->widened |= !audit->round_frame;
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
    uint64_t timeout_us = (uint64_t)(record->scene.relevant_timeout_s * US_PER_S) + NOTICE_US;
    uint64_t began = record_step_of(
        record, witness_frame_at(witness, horizon_us - min_u64(timeout_us, horizon_us)));
    audit->lingering = began ? record_step_before(record, began, NOTICE_US) : 0;
    /* A swarm that is behind is a slower link than the one that was asked for. */
    bool queued = witness->delay_us > NOTICE_US + checker->rtt_us;
    uint64_t wait_us = budget_slack_us(checker, witness);
    audit->widened = queued || wait_us;
    uint64_t link_us = checker->rtt_us + (queued ? witness->delay_us : 0);
    audit->noticed = record_step_before(record, witness->horizon, NOTICE_US + link_us + wait_us);
    uint64_t head_start_us = checker->short_budgets ? SPAWN_WAIT_US : 0;
    audit->fresh =
        record_step_before(record, witness->horizon, NOTICE_US + link_us + wait_us + head_start_us);
    audit->closed = record_step_before(record, witness->horizon, NOTICE_US + link_us);
    audit->newest = record_step_of(record, witness->frame);
    /* A spawn may take a second tick, and in a stall two ticks are further apart than the slack. */
    audit->fired = min_u64(audit->noticed, record_step_of(record, witness->frame_before_horizon));
    uint64_t stocked = record_step_before(record, witness->horizon,
                                          NOTICE_US + INVENTORY_SLACK_US + 2 * link_us + wait_us);
    audit->stocked = is_due(record, witness, stocked) ? stocked : 0;
    if (record->scene.nearest)
        plan_round(checker, witness, link_us, audit);
    return audit->lingering && audit->fresh && is_due(record, witness, audit->noticed);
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
    struct audit audit = {witness,
                          last,
                          last,
                          last,
                          last,
                          last,
                          last,
                          .fired = last,
                          .settled = true,
                          .counts = final,
                          .round_frame = UINT64_MAX};
    run_audit(checker, &audit, replicas, count);
    return judge_lanes_are_drained(checker, witness, final) && audit.differences == 0;
}
