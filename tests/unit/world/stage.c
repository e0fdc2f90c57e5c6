#include "tests/unit/world/stage.h"

#include "protocol/schema/value.h"
#include "tests/criterion.h"

struct stage stage;

static void publish(void *context, const struct snapshot *snapshot)
{
    (void)context;
    stage.snapshot = snapshot;
}

static void retire(void *context, struct garbage *garbage)
{
    (void)context;
    garbage->hook_space[0] = stage.held;
    stage.held = garbage;
    if (!stage.holding)
        stage_release();
}

void stage_release(void)
{
    while (stage.held) {
        struct garbage *garbage = stage.held;
        stage.held = garbage->hook_space[0];
        garbage_release(garbage);
    }
}

void stage_start(void)
{
    static const struct throng_property_spec properties[] = {
        [POSITION] = {"position", THRONG_TYPE_VEC3, .role = THRONG_ROLE_LOCATION},
        [LEVEL] = {"level", THRONG_TYPE_UINT8, .max = 9},
        [NAME] = {"name", THRONG_TYPE_STRING, .max_bytes = 4},
    };
    stage_start_with(&(struct throng_class_spec){"/Test/Thing", .properties = properties,
                                                 .property_count = COUNT_OF(properties)});
}

void stage_start_with(const struct throng_class_spec *spec)
{
    stage = (struct stage){.now_us = US_PER_S};
    stage.world = world_create(&(struct world_config){capacity_defaults(),
                                                      model_defaults(),
                                                      {publish, .retire = retire},
                                                      .random = random_from_number(1)});
    stage.cls = world_add_class(stage.world, class_create(spec, NULL), NULL);
    stage.source = world_attach(stage.world, &(struct source_events){0});
    cr_assert(world_declare(stage.world, stage.source, 0, stage.cls, NULL));
}

void stage_stop(void)
{
    stage_release();
    world_detach(stage.world, stage.source);
    world_destroy(stage.world);
    buffer_free(&stage.commit);
}

static uint8_t *begin(enum feed_operation operation, uint32_t actor)
{
    return put_u64(put_u8(buffer_reserve(&stage.commit, 64), operation), handle_make(actor, 0));
}

void stage_spawn(uint32_t actor, uint64_t owner)
{
    buffer_advance(&stage.commit, put_u64(put_u16(begin(OPERATION_SPAWN, actor), 0), owner));
}

void stage_write(uint32_t actor, uint8_t property, const void *stored, size_t size)
{
    uint8_t *at = put_u16(put_u16(begin(OPERATION_WRITE, actor), 0), 1);
    buffer_advance(&stage.commit, put_bytes(put_u8(at, property), stored, size));
}

void stage_move(uint32_t actor, double x, double y, double z)
{
    uint8_t stored[12];
    struct throng_value position = throng_vec3(x, y, z);
    value_store(&stage.cls->properties[POSITION], &position, stored, NULL);
    stage_write(actor, POSITION, stored, sizeof stored);
}

void stage_set_owner(uint32_t actor, uint64_t owner)
{
    buffer_advance(&stage.commit, put_u64(begin(OPERATION_SET_OWNER, actor), owner));
}

void stage_destroy(uint32_t actor)
{
    buffer_advance(&stage.commit, begin(OPERATION_DESTROY, actor));
}

bool stage_commit(void)
{
    size_t size = stage.commit.size;
    const uint8_t *operations = buffer_reserve(&stage.commit, 0) - size;
    stage.commit.size = 0;
    return world_commit(stage.world, stage.source, operations, size, stage.now_us, &stage.receipt,
                        &stage.error);
}
