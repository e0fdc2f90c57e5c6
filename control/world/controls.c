#include "control/world/controls.h"

#include "control/world/parts.h"

void world_set_realm(struct world *world, const struct realm *realm)
{
    admission_tell_shards(&world->admission, (struct mail){MAIL_REALM, .realm = *realm});
}

void world_set_model(struct world *world, const struct model *model)
{
    world->config.model = *model;
    admission_tell_shards(&world->admission, (struct mail){MAIL_MODEL, .model = *model});
}

void world_set_draining(struct world *world, bool is_draining)
{
    world->admission.is_draining = is_draining;
}

uint32_t world_drain_some(struct world *world, uint32_t most)
{
    return admission_drain_some(&world->admission, most);
}

bool world_dismiss(struct world *world, uint64_t client_id, enum throng_disconnect_reason reason)
{
    return roll_dismiss(&world->admission.roll, &(struct dismissal){client_id, .reason = reason});
}

bool world_kick(struct world *world, uint64_t client_id)
{
    return world_dismiss(world, client_id, THRONG_DISCONNECT_KICKED);
}

uint32_t world_dismiss_own(struct world *world, enum throng_disconnect_reason reason)
{
    const struct roll *roll = &world->admission.roll;
    uint32_t count = world->admission.door.count;
    for (uint32_t index = roll->count; index--;)
        if (roll->arrivals[index].door == &world->admission.door)
            world_dismiss(world, roll->members[index].client_id, reason);
    return count;
}
