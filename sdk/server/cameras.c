#include "sdk/server/cameras.h"

#include <math.h>
#include <stdlib.h>

#include "protocol/base/error.h"

static bool add_camera(struct cameras *cameras, uint64_t client_id, struct throng_error *error)
{
    if (cameras->count == MAX_CLIENTS)
        return FAIL(error, THRONG_LIMIT, "at most %d clients can have a view", MAX_CLIENTS);
    struct camera *items =
        array_grow(cameras->items, &cameras->capacity, cameras->count + 1, sizeof *items);
    if (items)
        cameras->items = items;
    if (!items || !map_put(&cameras->by_client, client_id, cameras->count))
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    items[cameras->count++] = (struct camera){.client_id = client_id};
    return true;
}

static bool move_camera(struct cameras *cameras, uint64_t client_id, enum feed_operation operation,
                        const void *fields, size_t size, struct throng_error *error)
{
    if (client_id == THRONG_NO_CLIENT)
        return FAIL(error, THRONG_INVALID, "a view needs a client id, not THRONG_NO_CLIENT");
    uint32_t index = map_get(&cameras->by_client, client_id);
    if (index == MAP_NONE) {
        index = cameras->count;
        if (!add_camera(cameras, client_id, error))
            return false;
    }
    struct camera_move *move = &cameras->items[index].moves[STAGE_DRAFT];
    uint8_t *end = put_bytes(put_u64(put_u8(move->bytes, operation), client_id), fields, size);
    move->size = (uint8_t)(end - move->bytes);
    return true;
}

bool cameras_follow(struct cameras *cameras, uint64_t client_id, uint64_t handle,
                    struct throng_error *error)
{
    return move_camera(cameras, client_id, OPERATION_VIEW_ACTOR, &handle, sizeof handle, error);
}

bool cameras_place(struct cameras *cameras, uint64_t client_id, const double point_and_yaw[4],
                   struct throng_error *error)
{
    for (size_t i = 0; i < 4; i++)
        if (!isfinite(point_and_yaw[i]))
            return FAIL(error, THRONG_INVALID, "a view's point and yaw must be finite");
    return move_camera(cameras, client_id, OPERATION_VIEW_POINT, point_and_yaw, 4 * sizeof(double),
                       error);
}

static const struct camera_move *last_move(const struct camera *camera)
{
    return &camera->moves[camera->moves[STAGE_DRAFT].size ? STAGE_DRAFT : STAGE_HELD];
}

size_t cameras_bytes(const struct cameras *cameras)
{
    size_t size = 0;
    for (uint32_t i = 0; i < cameras->count; i++)
        size += last_move(&cameras->items[i])->size;
    return size;
}

void cameras_hold(struct cameras *cameras)
{
    for (uint32_t i = 0; i < cameras->count; i++) {
        struct camera *camera = &cameras->items[i];
        camera->moves[STAGE_HELD] = *last_move(camera);
        camera->moves[STAGE_DRAFT].size = 0;
    }
}

uint8_t *cameras_encode(struct cameras *cameras, uint8_t *at)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cameras->count; i++) {
        struct camera camera = cameras->items[i];
        at = put_bytes(at, camera.moves[STAGE_HELD].bytes, camera.moves[STAGE_HELD].size);
        camera.moves[STAGE_HELD].size = 0;
        if (camera.moves[STAGE_DRAFT].size) {
            map_put(&cameras->by_client, camera.client_id, kept); /* replacing cannot fail */
            cameras->items[kept++] = camera;
        } else {
            map_remove(&cameras->by_client, camera.client_id);
        }
    }
    cameras->count = kept;
    return at;
}

void cameras_free(struct cameras *cameras)
{
    free(cameras->items);
    map_free(&cameras->by_client);
}
