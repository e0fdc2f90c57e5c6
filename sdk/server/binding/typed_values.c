/* The simulation's half of a generated header: loading structs, items and calls. */
#include <inttypes.h>
#include <throng/typed.h>

#include "protocol/base/error.h"
#include "protocol/model/pack.h"
#include "protocol/model/unpack.h"
#include "sdk/server/server.h"

/* `has_room`: the call was given somewhere to put its answer. */
static const struct throng_class *class_of(const struct throng_server *server, throng_actor actor,
                                           bool has_room, struct throng_error *error)
{
    if (!server || !has_room) {
        error_missing(error, server ? "a struct" : "a server");
        return NULL;
    }
    const struct throng_class *cls = throng_server_class(server, actor);
    if (!cls)
        error_set(error, THRONG_NOT_FOUND, "this server has no living actor %#" PRIx64, actor);
    return cls;
}

/* Another thread's write may add an asset, so reading a property that has any takes a turn. */
static const struct assets *borrow_assets(const struct throng_server *server,
                                          const struct property *shape)
{
    if (shape->has_assets)
        writers_begin_turn((struct throng_server *)server);
    return &server->assets;
}

static void return_assets(const struct throng_server *server, const struct property *shape)
{
    if (shape->has_assets)
        writers_end_turn((struct throng_server *)server, true);
}

enum throng_status throng_server_typed_load(const struct throng_server *server,
                                            const struct throng_model *model, throng_actor actor,
                                            void *object, struct throng_error *error)
{
    struct throng_error spare;
    int numbers[MAX_PROPERTIES], *number = numbers;
    error = no_error_yet(error, &spare);
    const struct throng_class *cls = class_of(server, actor, object, error);
    if (!cls || !fit_fields(model, cls, numbers, error))
        return error->status;
    FOR_EACH_FIELD (field, model->fields) {
        const struct property *shape = &cls->properties[*number];
        struct throng_value value = throng_server_get(server, actor, *number++);
        unpack_property(field, shape, &value, borrow_assets(server, shape), object);
        return_assets(server, shape);
    }
    return THRONG_OK;
}

/* Reading items ------------------------------------------------------------------------------- */

static int find_collection(const struct throng_server *server, const struct throng_model *model,
                           size_t collection, throng_actor actor, bool has_room,
                           struct throng_error *error)
{
    struct throng_error spare;
    error = no_error_yet(error, &spare);
    const struct throng_class *cls = class_of(server, actor, has_room, error);
    return cls ? fit_collection(model, collection, cls, error) : -1;
}

static void load_item(const struct throng_server *server, throng_actor actor, int number,
                      const struct throng_model_collection *collection,
                      const struct throng_item *found, void *item)
{
    const struct property *shape = &throng_server_class(server, actor)->properties[number];
    unpack_item(collection, found, borrow_assets(server, shape), item);
    return_assets(server, shape);
}

size_t throng_server_typed_count(const struct throng_server *server,
                                 const struct throng_model *model, size_t collection,
                                 throng_actor actor, struct throng_error *error)
{
    int number = find_collection(server, model, collection, actor, true, error);
    return throng_server_item_count(server, actor, number);
}

bool throng_server_typed_find(const struct throng_server *server, const struct throng_model *model,
                              size_t collection, throng_actor actor, struct throng_value key,
                              void *item, struct throng_error *error)
{
    struct throng_item found;
    int number = find_collection(server, model, collection, actor, true, error);
    if (number < 0 || !throng_server_find_item(server, actor, number, key, &found))
        return false;
    if (item)
        load_item(server, actor, number, &model->collections[collection], &found, item);
    return true;
}

bool throng_server_typed_next(const struct throng_server *server, const struct throng_model *model,
                              size_t collection, throng_actor actor, uint32_t *cursor, void *item,
                              struct throng_error *error)
{
    struct throng_item found;
    int number = find_collection(server, model, collection, actor, item, error);
    if (number < 0 || !throng_server_next_item(server, actor, number, cursor, &found))
        return false;
    load_item(server, actor, number, &model->collections[collection], &found, item);
    return true;
}

/* Changing items ------------------------------------------------------------------------------ */

/* The server's error and its allocator are for one thread at a time. `pack` may be NULL. */
static enum throng_status prepare_change(struct throng_server *server,
                                         const struct throng_model *model, size_t collection,
                                         throng_actor actor, int *number, struct pack *pack,
                                         const void *item)
{
    if (!server)
        return THRONG_INVALID;
    writers_begin_turn(server);
    const struct throng_class *cls = class_of(server, actor, true, &server->error);
    *number = cls ? fit_collection(model, collection, cls, &server->error) : -1;
    bool is_prepared =
        *number >= 0 && (!pack || pack_open(pack, model->collections[collection].item, item,
                                            cls->allocator, &server->error));
    enum throng_status status = writers_end_turn(server, is_prepared);
    assert(is_prepared || status != THRONG_OK);
    return status;
}

enum throng_status throng_server_typed_set(struct throng_server *server,
                                           const struct throng_model *model, size_t collection,
                                           throng_actor actor, const void *item)
{
    struct pack pack;
    int number;
    enum throng_status status =
        prepare_change(server, model, collection, actor, &number, &pack, item);
    if (status != THRONG_OK)
        return status;
    struct throng_value none = throng_value_of_kind(THRONG_KIND_NONE);
    status = throng_server_set_item(server, actor, number, pack.values[0],
                                    pack.count > 1 ? pack.values[1] : none);
    if (pack_has_heap(&pack)) {
        writers_begin_turn(server);
        pack_close(&pack);
        writers_end_turn(server, true);
    }
    return status;
}

enum throng_status throng_server_typed_remove(struct throng_server *server,
                                              const struct throng_model *model, size_t collection,
                                              throng_actor actor, struct throng_value key)
{
    int number;
    return prepare_change(server, model, collection, actor, &number, NULL, NULL)
               ?: throng_server_remove_item(server, actor, number, key);
}

enum throng_status throng_server_typed_clear(struct throng_server *server,
                                             const struct throng_model *model, size_t collection,
                                             throng_actor actor)
{
    int number;
    return prepare_change(server, model, collection, actor, &number, NULL, NULL)
               ?: throng_server_clear_items(server, actor, number);
}

/* RPCs ---------------------------------------------------------------------------------------- */

enum throng_status throng_server_typed_call(struct throng_server *server,
                                            const struct throng_model *model, size_t rpc,
                                            throng_actor actor, const void *args)
{
    if (!server)
        return THRONG_INVALID;
    struct pack pack;
    const struct throng_class *cls = class_of(server, actor, true, &server->error);
    int number = cls ? fit_rpc(model, rpc, cls, &server->error) : -1;
    if (number < 0 ||
        !pack_open(&pack, model->rpcs[rpc].args, args, cls->allocator, &server->error))
        return server->error.status;
    enum throng_status status = throng_server_call(server, actor, number, pack.values, pack.count);
    pack_close(&pack);
    return status;
}

bool throng_server_typed_take(const struct throng_server *server, const struct throng_model *model,
                              size_t rpc, throng_actor actor, int number,
                              const struct throng_value *values, size_t count, void *args,
                              struct throng_error *error)
{
    struct throng_error spare;
    error = no_error_yet(error, &spare);
    const struct throng_class *cls = class_of(server, actor, true, error);
    return cls && fit_is_rpc(model, rpc, cls, number, error) &&
           unpack_args(&model->rpcs[rpc], values, count, &server->assets, args, error);
}
