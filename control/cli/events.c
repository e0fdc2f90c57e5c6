#include "control/cli/events.h"

#include "control/admin/json.h"
#include "control/admin/shown.h"
#include "control/cli/print.h"

const struct throng_level *watch_find_level(const struct watch *watch, const char *name)
{
    for (size_t i = 0; i < watch->level_count; i++)
        if (strcmp(name, watch->levels[i]->spec.name) == 0)
            return watch->levels[i];
    return NULL;
}

/* Takes `event`. */
static void emit(const struct watch *watch, json_t *event)
{
    print_result(watch->request, event);
    fflush(stdout);
    json_decref(event);
}

static json_t *event_about(const char *name, const struct throng_replica *replica)
{
    return json_pack("{ss so}", "event", name, "guid", exact_uint(throng_replica_guid(replica)));
}

static const struct throng_property_spec *spec_of(const struct throng_replica *replica, int number)
{
    return &throng_class_describe(throng_replica_class(replica))->properties[number];
}

static const char *asset_path(const void *client, uint64_t guid)
{
    return throng_client_asset_path(client, guid);
}

static void add_value(const struct watch *watch, json_t *object, const char *name,
                      const struct throng_property_spec *spec, const struct throng_value *value)
{
    struct asset_namer assets = {asset_path, watch->client};
    json_object_set_new(object, name, value_to_json(spec, value, &assets));
}

static void add_placement(const struct watch *watch, json_t *event, const char *level,
                          uint32_t number)
{
    const struct throng_level_spec *spec = &watch_find_level(watch, level)->spec;
    json_object_set_new(event, "level", json_string(level));
    json_object_set_new(event, "placement", json_string(spec->placements[number].path));
}

static void add_proxy(json_t *event, enum throng_proxy proxy)
{
    const char *name = proxy == THRONG_PROXY_AUTONOMOUS ? "autonomous" : "simulated";
    json_object_set_new(event, "proxy", json_string(name));
}

static void add_property(const struct watch *watch, json_t *properties,
                         const struct throng_replica *replica, int number)
{
    const struct throng_property_spec *spec = spec_of(replica, number);
    struct throng_value value = throng_replica_get(replica, number);
    add_value(watch, properties, spec->name, spec, &value);
}

/* Replicas ------------------------------------------------------------------------------------ */

static void on_spawned(void *user, struct throng_replica *replica)
{
    const struct throng_class_spec *cls = throng_class_describe(throng_replica_class(replica));
    json_t *event = event_about("spawn", replica), *properties = json_object();
    for (int i = 0; i < (int)cls->property_count; i++)
        if (throng_replica_get(replica, i).kind != THRONG_KIND_NONE)
            add_property(user, properties, replica, i);
    json_object_set_new(event, "class", json_string(cls->path));
    if (throng_replica_proxy(replica) == THRONG_PROXY_AUTONOMOUS)
        add_proxy(event, THRONG_PROXY_AUTONOMOUS);
    const struct throng_replica *outer = throng_replica_outer(replica);
    if (outer)
        json_object_set_new(event, "outer", exact_uint(throng_replica_guid(outer)));
    uint32_t placement;
    const char *level = throng_replica_level(replica, &placement);
    if (level)
        add_placement(user, event, level, placement);
    json_object_set_new(event, "properties", properties);
    emit(user, event);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *numbers,
                       size_t count)
{
    json_t *event = event_about("update", replica), *properties = json_object();
    for (size_t i = 0; i < count; i++)
        add_property(user, properties, replica, numbers[i]);
    json_object_set_new(event, "properties", properties);
    emit(user, event);
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    json_t *event = event_about("proxy", replica);
    add_proxy(event, proxy);
    emit(user, event);
}

static void on_item_changed(void *user, struct throng_replica *replica, int property,
                            enum throng_item_change change, const struct throng_item *item,
                            const struct throng_item *old)
{
    static const char *const names[] = {
        [THRONG_ITEM_ADDED] = "added",
        [THRONG_ITEM_CHANGED] = "changed",
        [THRONG_ITEM_REMOVED] = "removed",
    };
    const struct throng_property_spec *spec = spec_of(replica, property);
    json_t *event = event_about("item", replica);
    json_object_set_new(event, "property", json_string(spec->name));
    json_object_set_new(event, "change", json_string(names[change]));
    add_value(user, event, "key", spec->key, item ? &item->key : &old->key);
    if (spec->element && item)
        add_value(user, event, "value", spec->element, &item->value);
    if (spec->element && old)
        add_value(user, event, "old", spec->element, &old->value);
    emit(user, event);
}

static void on_resolved_within(void *user, struct throng_replica *replica, int property,
                               uint64_t guid, struct throng_replica *target)
{
    json_t *event = event_about("resolved", replica);
    json_object_set_new(event, "property", json_string(spec_of(replica, property)->name));
    if (guid)
        json_object_set_new(event, "reference", exact_uint(guid));
    json_object_set_new(event, "target",
                        target ? exact_uint(throng_replica_guid(target)) : json_null());
    emit(user, event);
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    on_resolved_within(user, replica, property, 0, target);
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *values, size_t count)
{
    const struct throng_rpc_spec *spec =
        &throng_class_describe(throng_replica_class(replica))->rpcs[rpc];
    json_t *event = event_about("call", replica), *args = json_object();
    for (size_t i = 0; i < count; i++)
        add_value(user, args, spec->args[i].name, &spec->args[i], &values[i]);
    json_object_set_new(event, "rpc", json_string(spec->name));
    json_object_set_new(event, "args", args);
    emit(user, event);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    json_t *event = event_about("despawn", replica);
    json_object_set_new(event, "reason", json_string(throng_despawn_reason_name(reason)));
    emit(user, event);
}

/* The connection ------------------------------------------------------------------------------ */

static void on_connected(void *user)
{
    struct watch *watch = user;
    watch->was_connected = true;
    emit(watch, json_pack("{ss}", "event", "connected"));
}

static void on_entered(void *user, uint32_t space)
{
    emit(user, json_pack("{ss so}", "event", "entered", "space", exact_uint(space)));
}

static void on_synced(void *user)
{
    emit(user, json_pack("{ss}", "event", "synced"));
}

static void on_asset_named(void *user, uint64_t asset, const char *path)
{
    emit(user, json_pack("{ss so ss}", "event", "asset", "asset", exact_uint(asset), "path", path));
}

static void on_placement_destroyed(void *user, const char *level, uint32_t placement)
{
    json_t *event = json_pack("{ss}", "event", "placement_destroyed");
    add_placement(user, event, level, placement);
    emit(user, event);
}

static void on_level_refused(void *user, const char *level)
{
    emit(user, json_pack("{ss ss}", "event", "level_refused", "level", level));
}

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    const struct watch *watch = user;
    const char *text =
        reason == THRONG_DISCONNECT_REFUSED ? throng_client_refusal(watch->client) : NULL;
    emit(watch, json_pack("{ss ss ss*}", "event", "disconnected", "reason",
                          throng_disconnect_reason_name(reason), "text", text));
}

const struct throng_client_callbacks event_printers = {
    .connected = on_connected,
    .spawned = on_spawned,
    .updated = on_updated,
    .despawned = on_despawned,
    .disconnected = on_disconnected,
    .proxy_changed = on_proxy_changed,
    .resolved = on_resolved,
    .called = on_called,
    .item_changed = on_item_changed,
    .resolved_within = on_resolved_within,
    .asset_named = on_asset_named,
    .entered = on_entered,
    .synced = on_synced,
    .placement_destroyed = on_placement_destroyed,
    .level_refused = on_level_refused,
};
