#include "control/world/tap/tap.h"

#include "control/world/parts.h"
#include "control/world/tap/describe.h"
#include "control/world/tap/portrait.h"
#include "control/world/tap/retelling.h"

void world_follow_frames(struct world *world, struct follower *follower)
{
    struct world_tap *tap = &world->tap;
    follower->next = tap->followers;
    tap->followers = follower;
    world->builder.views.strays = &tap->strays;
    tap->was_blank = sequencer_is_blank(&world->sequencer);
}

bool world_follow(struct world *world, struct follower *follower, struct throng_error *error)
{
    struct passage portrait = {0};
    bool good = portrait_of_world(world, &portrait, error);
    if (good) {
        follower->told(follower->context, &portrait);
        world_follow_frames(world, follower);
    }
    passage_free(&portrait);
    return good;
}

void world_unfollow(struct world *world, struct follower *follower)
{
    struct world_tap *tap = &world->tap;
    struct follower **link = &tap->followers;
    while (*link && *link != follower)
        link = &(*link)->next;
    if (*link)
        *link = follower->next;
    if (tap->followers)
        return;
    passage_free(&tap->passage);
    buffer_free(&tap->initial);
    buffer_free(&tap->rest);
    buffer_free(&tap->strays);
    world->builder.views.strays = NULL;
}

/*
 * How long a viewer outlasts its target depends on connections, which a follower does not have. So
 * it is told of such a one as a point, and told again when that is forgotten.
 */
static void retell_strays(struct pen *pen, struct buffer *strays)
{
    const struct views *views = pen->sequencer->views;
    for (size_t at = 0; at < strays->size; at += sizeof(struct strays)) {
        const struct strays *each = (const struct strays *)(strays->data + at);
        uint32_t index = views_find(views, each->client_id);
        FOR_EACH_BIT (viewer, each->viewers) {
            if (index != MAP_NONE && views->clients[index].strays >> viewer & 1)
                describe_viewer(pen, each->client_id, snapshot_view(pen->snapshot, index),
                                (uint8_t)viewer);
            else
                pen_view_actor(pen, each->client_id, (uint8_t)viewer, NO_ACTOR);
        }
    }
    strays->size = 0;
}

void tap_frame(struct world *world)
{
    struct world_tap *tap = &world->tap;
    const struct sequencer *sequencer = &world->sequencer;
    struct retelling retelling = {
        pen_begin(world, NULL, &tap->passage, sequencer->frame_number,
                  sequencer->timekeeper.time_us),
        &tap->passage.frame,
        &tap->initial,
        &tap->rest,
        .gist = NULL,
    };
    for (const struct follower *each = tap->followers; each; each = each->next)
        retelling.gist = each->gist ?: retelling.gist;
    if (tap->was_blank && !sequencer_is_blank(sequencer)) {
        pen_whole(&retelling.pen);
        describe_clients(&retelling.pen);
        tap->was_blank = false;
    }
    retell_strays(&retelling.pen, &tap->strays);
    retell_frame(&retelling);
    pen_finish(&retelling.pen, &tap->passage);
    for (const struct follower *each = tap->followers; each; each = each->next)
        each->told(each->context, &tap->passage);
}
