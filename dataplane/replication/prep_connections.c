/* PrepConnections: who is served in this pass, and from where each of them looks. */
#include "dataplane/replication/prep_connections.h"

#include "dataplane/replication/stages.h"

uint32_t prep_connections(struct throttle *throttle, const struct model *model, uint32_t own,
                          uint32_t all, uint64_t now_us)
{
    double elapsed_us = throttle->last_us ? (double)(now_us - throttle->last_us) : 0;
    throttle->last_us = now_us;
    if (model->client_ticks_per_s == 0 || !own)
        return own;

    double rate = model->client_ticks_per_s * (model->lan ? 2 : 1);
    throttle->credit += rate * elapsed_us / US_PER_S * own / (double)max_u64(all, own);
    double whole = floor(throttle->credit);
    throttle->credit -= whole;
    return (uint32_t)fmin(whole, own);
}

struct viewer viewer_of(const struct snapshot *snapshot, uint64_t client_id, struct view_ref view)
{
    static const struct view no_view;
    struct viewer viewer = {snapshot_view(snapshot, view.index), client_id, NO_ACTOR, {.x = NAN}};
    if (viewer.view->version < view.since)
        viewer.view = &no_view;

    if (viewer.view->kind == VIEW_ACTOR) {
        viewer.target = viewer.view->target;
        viewer.place = *snapshot_place(snapshot, viewer.target);
    } else if (viewer.view->kind == VIEW_POINT) {
        viewer.place = viewer.view->point;
    }
    return viewer;
}

bool prep_connection(struct tick *tick)
{
    if (tick->now_us - tick->connection->heard_us > tick->driver->silence_us)
        return false;
    tick->viewer = viewer_of(tick->snapshot, tick->connection->client_id, tick->recipient->view);
    budget_refill(&tick->recipient->budget, &tick->driver->allowance, tick->now_us);
    return true;
}
