/* throngctl watch: a real client, which prints what a game would be told. */
#include "control/cli/run.h"

#include <signal.h>
#include <stdlib.h>

#include "control/cli/events.h"
#include "control/cli/interrupt.h"
#include "control/cli/level_file.h"
#include "control/cli/print.h"
#include "control/cli/token_file.h"

enum {
    POLL_MS = 20
};

static volatile sig_atomic_t told_ready;

static void on_ready_signal(int number)
{
    (void)number;
    told_ready = true;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_ready_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    interrupt_catch();
}

static bool load_levels(struct watch *watch, struct throng_error *error)
{
    json_t *paths = json_object_get(watch->request->given, "level");
    watch->levels = calloc(json_array_size(paths) + 1, sizeof(void *));
    if (!watch->levels)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        struct throng_level *level = level_file_load(path, error);
        if (!level)
            return false;
        bool twice = watch_find_level(watch, level->spec.name);
        watch->levels[watch->level_count++] = level;
        if (twice)
            return FAIL(error, THRONG_CONFLICT, "%s: level %s is given twice", path,
                        level->spec.name);
        if (throng_client_load_level(watch->client, &level->spec, error) != THRONG_OK)
            return FAIL_WITHIN(error, "%s", path);
    }
    return true;
}

static const char *hint_for(enum throng_disconnect_reason reason)
{
    switch (reason) {
    case THRONG_DISCONNECT_NO_ANSWER:
        return " (nothing listens there, or the token is spent or wrong: run 'throngctl drop list' "
               "at the appliance)";
    case THRONG_DISCONNECT_DENIED:
        return " (the daemon is full, or the token has just been used)";
    case THRONG_DISCONNECT_DRAINED:
        return " (the daemon is going out of service)";
    case THRONG_DISCONNECT_CUT_OFF:
        return " (its appliance lost touch with the cluster: join again with a new token)";
    case THRONG_DISCONNECT_REPLACED:
        return " (the same client id connected again)";
    default:
        return "";
    }
}

static bool follow(const struct watch *watch, struct throng_socket *socket,
                   struct throng_error *error)
{
    struct throng_client *client = watch->client;
    while (throng_client_state(client) != THRONG_CLIENT_DISCONNECTED) {
        if (interrupt_has_come())
            return true;
        if (told_ready) {
            told_ready = 0;
            throng_client_ready(client);
        }
        if (throng_socket_poll(socket, POLL_MS, error) != THRONG_OK || !print_flush(error))
            return false;
    }
    enum throng_disconnect_reason reason = throng_client_reason(client);
    const char *refusal = throng_client_refusal(client);
    return FAIL(error, THRONG_IO, "%s %s: %s%s%s",
                watch->was_connected ? "disconnected from" : "cannot connect to",
                throng_client_server_address(client), throng_disconnect_reason_name(reason),
                *refusal ? ": " : hint_for(reason), refusal);
}

/* Until SIGINT or SIGTERM. Any other end of the connection is a failure. */
bool run_watch(const struct request *request, struct throng_error *error)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    if (!token_file_read(request->token_path, token, error))
        return false;
    struct watch watch = {.request = request};
    struct throng_client_options options = {event_printers, &watch,
                                            .manual_ready = request->manual_ready};
    watch.client = throng_client_create(token, sizeof token, &options, error);
    if (!watch.client)
        return FAIL_WITHIN(error, "%s", request->token_path);

    catch_signals();
    struct throng_socket *socket =
        load_levels(&watch, error) ? throng_socket_open(watch.client, error) : NULL;
    bool left = socket && follow(&watch, socket, error);
    if (socket)
        throng_socket_close(socket);
    throng_client_destroy(watch.client);
    for (size_t i = 0; i < watch.level_count; i++)
        level_destroy(watch.levels[i]);
    free(watch.levels);
    return left;
}
