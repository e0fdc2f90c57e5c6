#include "tests/unit/client/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/unit/client/fixture.h"

void (*in_callback)(void);
struct throng_replica *subject;
const char *slow_path;
const struct throng_class *slow_class;

static char log_text[16384];

__attribute__((format(printf, 1, 2))) static void log_add(const char *format, ...)
{
    size_t used = strlen(log_text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(log_text + used, sizeof log_text - used, format, arguments);
    va_end(arguments);
}

static void log_finish(const void *user)
{
    cr_assert_eq(user, log_text);
    log_add("; ");
    if (in_callback)
        in_callback();
}

static uint64_t note(struct throng_replica *replica)
{
    subject = replica;
    return throng_replica_guid(replica);
}

static const char *name_of(const struct throng_replica *replica, int property)
{
    return throng_class_describe(throng_replica_class(replica))->properties[property].name;
}

static void on_connected(void *user)
{
    log_add("connected");
    log_finish(user);
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    cr_assert_null(throng_replica_user(replica));
    cr_assert_eq(throng_client_find(client, throng_replica_guid(replica)), replica);
    throng_replica_set_user(replica, replica);
    log_add("spawn %" PRIu64, note(replica));
    log_finish(user);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    log_add("update %" PRIu64, note(replica));
    for (size_t i = 0; i < count; i++)
        log_add(" %s", name_of(replica, properties[i]));
    log_finish(user);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    cr_assert_eq(throng_replica_user(replica), replica);
    cr_assert_neq(throng_client_find(client, throng_replica_guid(replica)), replica);
    log_add("despawn %" PRIu64 " %s", note(replica), throng_despawn_reason_name(reason));
    log_finish(user);
}

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    cr_assert_eq(throng_client_state(client), THRONG_CLIENT_DISCONNECTED);
    cr_assert_eq(throng_client_reason(client), reason);
    log_add("disconnected %s", throng_disconnect_reason_name(reason));
    log_finish(user);
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    cr_assert_eq(throng_replica_proxy(replica), proxy);
    log_add("%s %" PRIu64, proxy == THRONG_PROXY_AUTONOMOUS ? "autonomous" : "simulated",
            note(replica));
    log_finish(user);
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    cr_assert_eq(throng_client_find(client, throng_replica_guid(replica)), replica);
    cr_assert_eq(throng_replica_follow(replica, property), target);
    log_add("resolve %" PRIu64 " %s %" PRIu64, note(replica), name_of(replica, property),
            target ? throng_replica_guid(target) : 0);
    log_finish(user);
}

unsigned checksum(const void *data, size_t size)
{
    unsigned sum = 1;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + ((const uint8_t *)data)[i];
    return sum;
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *args, size_t count)
{
    const struct throng_class_spec *spec = throng_class_describe(throng_replica_class(replica));
    cr_assert_eq(throng_replica_user(replica), replica);
    log_add("%s %" PRIu64, spec->rpcs[rpc].name, note(replica));
    for (size_t i = 0; i < count; i++)
        log_add(" %" PRIu64, args[i].kind == THRONG_KIND_UINT
                                 ? args[i].as.natural
                                 : checksum(args[i].as.span.data, args[i].as.span.size));
    log_finish(user);
}

static void on_item_changed(void *user, struct throng_replica *replica, int property,
                            enum throng_item_change change, const struct throng_item *item,
                            const struct throng_item *old)
{
    cr_assert_eq(throng_replica_user(replica), replica);
    cr_assert_eq(change, !old   ? THRONG_ITEM_ADDED
                         : item ? THRONG_ITEM_CHANGED
                                : THRONG_ITEM_REMOVED);
    log_add("%s %" PRIu64, name_of(replica, property), note(replica));
    if (old)
        log_add(" -%" PRIu64 "=%" PRIu64, old->key.as.natural, old->value.as.natural);
    if (item)
        log_add(" +%" PRIu64 "=%" PRIu64, item->key.as.natural, item->value.as.natural);
    log_finish(user);
}

static void on_resolved_within(void *user, struct throng_replica *replica, int property,
                               uint64_t guid, struct throng_replica *target)
{
    cr_assert_eq(throng_client_find(client, throng_replica_guid(replica)), replica);
    cr_assert_eq(throng_client_find(client, guid), target);
    log_add("%s %" PRIu64 " %s %" PRIu64, target ? "find" : "lose", note(replica),
            name_of(replica, property), guid);
    log_finish(user);
}

static void on_asset_named(void *user, uint64_t asset, const char *path)
{
    cr_assert_eq(asset, throng_asset_guid(path));
    cr_assert_eq(throng_client_asset_path(client, asset), path);
    log_add("asset %s", path);
    log_finish(user);
}

static bool on_class_needed(void *user, const struct throng_class *cls)
{
    const char *path = throng_class_describe(cls)->path;
    if (!slow_path || strcmp(path, slow_path) != 0)
        return true;
    slow_class = cls;
    log_add("need %s", path);
    log_finish(user);
    return false;
}

static void on_entered(void *user, uint32_t space)
{
    cr_assert(!throng_client_is_synced(client));
    log_add("enter %u", space);
    log_finish(user);
}

static void on_synced(void *user)
{
    cr_assert(throng_client_is_synced(client));
    log_add("synced");
    log_finish(user);
}

static void on_placement_destroyed(void *user, const char *level, uint32_t placement)
{
    log_add("gone %s %u", level, placement);
    log_finish(user);
}

static void on_level_refused(void *user, const char *level)
{
    log_add("refused %s", level);
    log_finish(user);
}

struct throng_client_options log_options(void)
{
    return (struct throng_client_options){
        .callbacks = {on_connected, on_spawned, on_updated, on_despawned, on_disconnected,
                      on_proxy_changed, on_resolved, on_called, on_item_changed, on_resolved_within,
                      on_asset_named, on_class_needed, on_entered, on_synced,
                      on_placement_destroyed, on_level_refused},
        .user = log_text,
    };
}

const char *events(void)
{
    static char taken[sizeof log_text];
    memcpy(taken, log_text, sizeof taken);
    log_text[0] = '\0';
    return taken;
}

void expect_events(const char *expected)
{
    const char *actual = events();
    cr_assert_str_eq(actual, expected, "got '%s', not '%s'", actual, expected);
}
