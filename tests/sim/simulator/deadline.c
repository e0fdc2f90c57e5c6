/* The reference model's times: how soon an actor must come, and how long it must and may stay. */
#include "tests/sim/simulator/history.h"

uint64_t deadline_at_once_us(const struct model *model)
{
    return model_tick_us(model) * 5 / 2 + 3 * US_PER_MS;
}

static uint64_t notice_us(const struct model *model)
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
            sudden ? deadline_at_once_us(&history->model) : notice_us(&history->model);
        if (max_u64(history->moments[i]->us, calm.from_us) + wait_us <= calm.now_us)
            return true;
    }
    return false;
}

/* It was near for long enough to be noticed, less than its timeout ago, and only moved since. */
static bool is_lingering(const struct history *history, struct calm calm, uint32_t actor)
{
    uint64_t notice = notice_us(&history->model), near_until_us = calm.now_us;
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

bool deadline_must_hold(const struct history *history, struct calm calm, uint32_t actor)
{
    return is_overdue(history, calm, actor) || is_lingering(history, calm, actor);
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
    /* Both its leaving and its timeout's end may be noticed late, and later before the calm. */
    uint64_t left_us = calm.now_us - linger_us(history, actor) - 2 * notice_us(&history->model);
    return was_in_range(history, calm.client, actor, left_us < calm.from_us ? 0 : left_us);
}
