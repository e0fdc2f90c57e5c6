#include "control/cli/watch.h"

#include <signal.h>
#include <throng/client.h>

#include "control/admin/json.h"
#include "control/admin/values.h"
#include "control/cli/print.h"
#include "control/cli/token_file.h"

enum {
    POLL_MS = 20
};

struct watch {
    const struct request *request;
    bool was_connected;
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    (void)number;
    interrupted = 1;
}

/* Takes `event`. A failure to write sticks to the stream, where the loop finds it. */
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

static void add_proxy(json_t *event, enum throng_proxy proxy)
{
    const char *name = proxy == THRONG_PROXY_AUTONOMOUS ? "autonomous" : "simulated";
    json_object_set_new(event, "proxy", json_string(name));
}

static void add_property(json_t *properties, const struct throng_replica *replica, int number)
{
    const struct throng_property_spec *spec = spec_of(replica, number);
    struct throng_value value = throng_replica_get(replica, number);
    json_object_set_new(properties, spec->name, value_to_json(spec, &value));
}

static void on_connected(void *user)
{
    struct watch *watch = user;
    watch->was_connected = true;
    emit(watch, json_pack("{ss}", "event", "connected"));
}

static void on_spawned(void *user, struct throng_replica *replica)
{
    const struct throng_class_spec *cls = throng_class_describe(throng_replica_class(replica));
    json_t *event = event_about("spawn", replica), *properties = json_object();
    for (int i = 0; i < (int)cls->property_count; i++)
        if (throng_replica_get(replica, i).kind != THRONG_KIND_NONE)
            add_property(properties, replica, i);
    json_object_set_new(event, "class", json_string(cls->path));
    if (throng_replica_proxy(replica) == THRONG_PROXY_AUTONOMOUS)
        add_proxy(event, THRONG_PROXY_AUTONOMOUS);
    json_object_set_new(event, "properties", properties);
    emit(user, event);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *numbers,
                       size_t count)
{
    json_t *event = event_about("update", replica), *properties = json_object();
    for (size_t i = 0; i < count; i++)
        add_property(properties, replica, numbers[i]);
    json_object_set_new(event, "properties", properties);
    emit(user, event);
}

static void on_proxy_changed(void *user, struct throng_replica *replica, enum throng_proxy proxy)
{
    json_t *event = event_about("proxy", replica);
    add_proxy(event, proxy);
    emit(user, event);
}

static void on_resolved(void *user, struct throng_replica *replica, int property,
                        struct throng_replica *target)
{
    json_t *event = event_about("resolved", replica);
    json_object_set_new(event, "property", json_string(spec_of(replica, property)->name));
    json_object_set_new(event, "target",
                        target ? exact_uint(throng_replica_guid(target)) : json_null());
    emit(user, event);
}

static void on_called(void *user, struct throng_replica *replica, int rpc,
                      const struct throng_value *values, size_t count)
{
    const struct throng_rpc_spec *spec =
        &throng_class_describe(throng_replica_class(replica))->rpcs[rpc];
    json_t *event = event_about("call", replica), *args = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(args, spec->args[i].name, value_to_json(&spec->args[i], &values[i]));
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

static void on_disconnected(void *user, enum throng_disconnect_reason reason)
{
    const char *name = throng_disconnect_reason_name(reason);
    emit(user, json_pack("{ss ss}", "event", "disconnected", "reason", name));
}

static const char *hint_for(enum throng_disconnect_reason reason)
{
    switch (reason) {
    case THRONG_DISCONNECT_NO_ANSWER:
        return " (nothing listens there, or it drops this token: see its drop_token counters)";
    case THRONG_DISCONNECT_DENIED:
        return " (the token has been used, or the daemon is full)";
    case THRONG_DISCONNECT_REPLACED:
        return " (the same client id connected again)";
    default:
        return "";
    }
}

static bool follow(const struct watch *watch, struct throng_client *client,
                   struct throng_socket *socket, struct throng_error *error)
{
    while (throng_client_state(client) != THRONG_CLIENT_DISCONNECTED) {
        if (interrupted)
            return true;
        if (throng_socket_poll(socket, POLL_MS, error) != THRONG_OK || !print_flush(error))
            return false;
    }
    enum throng_disconnect_reason reason = throng_client_reason(client);
    return FAIL(error, THRONG_IO, "%s %s: %s%s",
                watch->was_connected ? "disconnected from" : "cannot connect to",
                throng_client_server_address(client), throng_disconnect_reason_name(reason),
                hint_for(reason));
}

bool watch_run(const struct request *request, struct throng_error *error)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    if (!token_file_read(request->token_path, token, error))
        return false;
    struct watch watch = {.request = request};
    struct throng_client_options options = {
        .callbacks = {on_connected, on_spawned, on_updated, on_despawned, on_disconnected,
                      on_proxy_changed, on_resolved, on_called},
        .user = &watch,
    };
    struct throng_client *client = throng_client_create(token, sizeof token, &options, error);
    if (!client)
        return FAIL_WITHIN(error, "%s", request->token_path);

    /* A second signal ends a watch that is stuck on a full pipe. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);

    struct throng_socket *socket = throng_socket_open(client, error);
    bool left = socket && follow(&watch, client, socket, error);
    if (socket)
        throng_socket_close(socket);
    throng_client_destroy(client);
    return left;
}
