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

void viewer_init(struct viewer *viewer, const struct snapshot *snapshot, uint64_t client_id,
                 uint64_t connection_id, struct view_ref ref)
{
    static const struct view no_view;
    const struct view *view = snapshot_view(snapshot, ref.index);
    viewer->view = view = view->version < ref.since ? &no_view : view;
    viewer->client_id = client_id;
    viewer->connection_id = connection_id;
    viewer->count = (bit_length(load_uint(view->kinds, sizeof view->kinds) | 1) + 7) / 8;

    for (uint32_t i = 0; i < viewer->count; i++) {
        bool has_target = view->kinds[i] == VIEW_ACTOR;
        viewer->targets[i] = has_target ? view->eyes[i].target : NO_ACTOR;
        viewer->places[i] = has_target ? *snapshot_place(snapshot, viewer->targets[i])
                            : view->kinds[i] == VIEW_POINT ? view->eyes[i].point
                                                           : (struct place){.x = NAN};
    }
}

void prep_viewer(struct tick *tick)
{
    const struct connection *connection = tick->connection;
    const struct recipient *recipient = tick->recipient;
    viewer_init(&tick->viewer, tick->snapshot, connection->client_id,
                connection->link.connection_id, recipient->view);
    tick->rejudges = tick->viewer.view->ruled > recipient->served_frame;
    if (UNLIKELY(tick->rejudges || !recipient->is_settled))
        sync_follow(tick);
}

bool prep_connection(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    if (tick->now_us - tick->connection->heard_us > tick->replicator->silence_us)
        return false;
    prep_viewer(tick);
    budget_refill(&recipient->budget, &tick->replicator->allowance, tick->now_us);
    budget_set_rate(&recipient->budget, &tick->replicator->allowance,
                    tick->viewer.view->rate_bytes_per_s, recipient->congestion.rate_bytes_per_s);
    return true;
}
