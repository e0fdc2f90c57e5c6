/* The reference model's times: how soon an actor must come, and how long it must and may stay. */
#include "tests/sim/simulator/history.h"

uint64_t deadline_at_once_us(const struct model *model)
{
    return model_tick_us(model) * 5 / 2 + 3 * US_PER_MS;
}

uint64_t deadline_notice_us(const struct model *model)
{
    return (uint64_t)(model->notice_s * US_PER_S) + deadline_at_once_us(model);
}

static uint64_t linger_us(const struct history *history, uint32_t actor)
{
    double timeout_s = history->at_spawn[actor]->cls->relevant_timeout_s;
    if (timeout_s == 0)
        timeout_s = history->model.relevant_timeout_s;
    return timeout_s < 0 ? 0 : (uint64_t)(timeout_s * US_PER_S);
}

/* It has been relevant without a break, for long enough to have come. */
static bool is_overdue(const struct history *history, struct calm calm, uint32_t actor)
{
    for (uint32_t i = history->count - 1; i; i--) {
        enum standing standing = history_standing(history, i, calm.client, actor);
        if (standing < NEAR)
            break;
        bool sudden =
            standing != NEAR || history_standing(history, i - 1, calm.client, actor) == FORBIDDEN;
        uint64_t wait_us =
            sudden ? deadline_at_once_us(&history->model) : deadline_notice_us(&history->model);
        if (max_u64(history->moments[i]->us, calm.from_us) + wait_us <= calm.now_us)
            return true;
    }
    return false;
}

/* It was near for long enough to be noticed, less than its timeout ago, and only moved since. */
static bool is_lingering(const struct history *history, struct calm calm, uint32_t actor)
{
    uint64_t notice = deadline_notice_us(&history->model), near_until_us = calm.now_us;
    for (uint32_t i = history->count - 1; i; i--) {
        enum standing standing = history_standing(history, i, calm.client, actor);
        if (standing == FORBIDDEN || standing == GRANTED ||
            near_until_us + linger_us(history, actor) < calm.now_us + notice)
            break;
        if (standing < NEAR)
            near_until_us = history->moments[i]->us;
        else if (max_u64(history->moments[i]->us, calm.from_us) + notice <= near_until_us)
            return true;
    }
    return false;
}

/* It, or any actor that its links led to, has been given an order or has lost a link's target. */
static bool was_ordered(const struct ref_world *was, const struct ref_world *is, uint32_t actor)
{
    bool reached[REF_ACTORS];
    ref_reach(was, actor, reached);
    for (uint32_t at = 1; at < was->end; at++)
        if (reached[at] &&
            (!is->actors[at].alive || was->actors[at].ordered != is->actors[at].ordered ||
             ref_link(was, at, THRONG_TRAIT_INSTIGATOR) !=
                 ref_link(is, at, THRONG_TRAIT_INSTIGATOR)))
            return true;
    return false;
}

bool deadline_may_reopen(const struct history *history, uint32_t first, uint32_t client,
                         uint32_t actor)
{
    const struct moment *was = history->moments[first], *is = history_last(history);
    const struct ref_seat *before = &was->seats[client], *after = &is->seats[client];
    for (int viewer = 0; viewer < THRONG_MAX_VIEWERS; viewer++) {
        uint32_t target = before->said->views[viewer].target;
        if (was->world->actors[target].alive && !is->world->actors[target].alive)
            return true;
    }
    return before->said->ruled != after->said->ruled ||
           before->level_entries != after->level_entries || actor >= was->world->end ||
           was_ordered(was->world, is->world, actor);
}

uint32_t deadline_oldest_shown(const struct history *history, struct calm calm, uint32_t actor)
{
    const struct throng_class_spec *cls = history->at_spawn[actor]->cls;
    uint64_t since_us = calm.now_us - deadline_at_once_us(&history->model);
    uint32_t moment = history_at(history, since_us);
    if (cls->bands[0].update_hz == 0)
        return moment;

    /* A band's wait starts with the last send, which is not known before the calm. */
    uint64_t reach_us = rate_slowest_band_us(cls);
    uint32_t first = history_at(history, since_us - reach_us - deadline_notice_us(&history->model));
    uint64_t sent_us = since_us - rate_longest_band_us(history, first, calm.client, actor);
    uint32_t oldest = sent_us < calm.from_us ? 0 : history_at(history, sent_us);
    while (moment > oldest && actor < history->moments[moment - 1]->world->end &&
           (history->moments[moment]->us < calm.from_us ||
            history->moments[moment - 1]->world->actors[actor].forced ==
                history->moments[moment]->world->actors[actor].forced))
        moment--;
    return moment;
}

bool deadline_must_hold(const struct history *history, struct calm calm, uint32_t actor)
{
    uint32_t whole = ref_whole(history_last(history)->world, actor);
    if (whole != actor && !is_overdue(history, calm, actor))
        return false;
    return is_overdue(history, calm, whole) || is_lingering(history, calm, whole);
}

static bool was_in_range(const struct history *history, uint32_t client, uint32_t actor,
                         uint64_t since_us)
{
    for (uint32_t i = history_at(history, since_us); i < history->count; i++) {
        const struct moment *then = history->moments[i];
        if (actor < then->world->end && then->bearings[actor].in_range[client])
            return true;
    }
    return false;
}

bool deadline_may_hold(const struct history *history, struct calm calm, uint32_t actor)
{
    enum standing best = FORBIDDEN;
    for (uint32_t i = history_at(history, calm.now_us - deadline_at_once_us(&history->model));
         i < history->count; i++)
        best = max_u64(best, history_standing(history, i, calm.client, actor));
    if (best != FAR)
        return best > FAR;
    actor = ref_whole(history_last(history)->world, actor);
    /* Both its leaving and its timeout's end may be noticed late, and later before the calm. */
    uint64_t left_us =
        calm.now_us - linger_us(history, actor) - 2 * deadline_notice_us(&history->model);
    return was_in_range(history, calm.client, actor, left_us < calm.from_us ? 0 : left_us);
}
