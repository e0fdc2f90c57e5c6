#include "control/world/tap/tap.h"

#include "control/world/parts.h"
#include "control/world/tap/likeness.h"
#include "control/world/tap/portrait.h"
#include "control/world/tap/retelling.h"

void world_follow_frames(struct world *world, struct follower *follower)
{
    struct world_tap *tap = &world->tap;
    follower->next = tap->followers;
    tap->followers = follower;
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
        likeness_of_clients(&retelling.pen);
        tap->was_blank = false;
    }
    retell_frame(&retelling);
    pen_finish(&retelling.pen, &tap->passage);
    for (const struct follower *each = tap->followers; each; each = each->next)
        each->told(each->context, &tap->passage);
}
