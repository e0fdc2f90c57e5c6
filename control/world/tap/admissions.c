#include "control/world/tap/admissions.h"

#include "control/world/builder/views.h"

static void put_admission(struct pen *pen, uint32_t index)
{
    const struct client *client = &pen->sequencer->views->clients[index];
    uint32_t space = client->written ? snapshot_view(pen->snapshot, index)->space : 0;
    uint8_t *at = pen_open(pen, OPERATION_ADMIT, client->id, 0);
    pen_close(pen, put_u32(put_u64(at, client->connection_id), space));
}

void admissions_retell(struct pen *pen, struct reader *in)
{
    const struct views *views = pen->sequencer->views;
    uint32_t index = views_find(views, read_u64(in));
    uint64_t connection_id = read_u64(in);
    if (index != MAP_NONE && views->clients[index].connection_id == connection_id &&
        views->clients[index].is_remote)
        put_admission(pen, index);
}

void admissions_paint(struct pen *pen)
{
    const struct views *views = pen->sequencer->views;
    for (uint32_t index = 0; index < views->client_end; index++) {
        const struct client *client = &views->clients[index];
        if (client->connection_id && client->is_remote && client->written &&
            view_of_connection(snapshot_view(pen->snapshot, index), client->connection_id)
                ->admitted)
            put_admission(pen, index);
    }
}
