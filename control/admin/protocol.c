#include "control/admin/protocol.h"

#include <sys/socket.h>

#include "protocol/base/common.h"

static const char *const status_names[] = {
    [THRONG_OK] = "ok",       [THRONG_INVALID] = "invalid",   [THRONG_NOT_FOUND] = "not_found",
    [THRONG_LIMIT] = "limit", [THRONG_CONFLICT] = "conflict", [THRONG_NO_MEMORY] = "no_memory",
    [THRONG_IO] = "io",
};

bool admin_socket_address(const char *run_dir, const char *name, struct sockaddr_un *address,
                          struct throng_error *error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t room = sizeof address->sun_path;
    if ((size_t)snprintf(address->sun_path, room, "%s/%s", run_dir, name) < room)
        return true;
    return FAIL(error, THRONG_LIMIT,
                "a socket's path has at most %zu bytes: set THRONG_RUN_DIR to one shorter than %s",
                room - 1, run_dir);
}

json_t *admin_result(json_t *result)
{
    return json_pack("{si so}", "version", ADMIN_VERSION, "result", result);
}

json_t *admin_refusal(const struct throng_error *error)
{
    return json_pack("{si s{ss ss}}", "version", ADMIN_VERSION, "error", "status",
                     status_names[error->status], "message", error->message);
}

static enum throng_status status_of(const char *name)
{
    for (size_t i = THRONG_INVALID; i < COUNT_OF(status_names); i++)
        if (strcmp(name, status_names[i]) == 0)
            return (enum throng_status)i;
    return THRONG_INVALID;
}

json_t *admin_open_answer(json_t *answer, struct throng_error *error)
{
    const char *status, *message;
    json_t *result = json_object_get(answer, "result");
    if (json_is_object(result))
        return json_incref(result);
    if (json_unpack(answer, "{s{ss ss}}", "error", "status", &status, "message", &message) == 0)
        error_set(error, status_of(status), "%s", message);
    else
        error_set(error, THRONG_IO, "throngd's answer makes no sense");
    return NULL;
}
