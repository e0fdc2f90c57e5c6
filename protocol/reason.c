#include <throng/types.h>

#include "protocol/base/common.h"

static const char *const status_names[] = {
    [THRONG_OK] = "ok",       [THRONG_INVALID] = "invalid",   [THRONG_NOT_FOUND] = "not_found",
    [THRONG_LIMIT] = "limit", [THRONG_CONFLICT] = "conflict", [THRONG_NO_MEMORY] = "no_memory",
    [THRONG_IO] = "io",
};

static const char *const disconnect_names[] = {
    [THRONG_DISCONNECT_NONE] = "none",
    [THRONG_DISCONNECT_LEFT] = "left",
    [THRONG_DISCONNECT_TIMED_OUT] = "timed_out",
    [THRONG_DISCONNECT_KICKED] = "kicked",
    [THRONG_DISCONNECT_REPLACED] = "replaced",
    [THRONG_DISCONNECT_SHUTDOWN] = "shutdown",
    [THRONG_DISCONNECT_DENIED] = "denied",
    [THRONG_DISCONNECT_NO_ANSWER] = "no_answer",
    [THRONG_DISCONNECT_TOKEN_EXPIRED] = "token_expired",
    [THRONG_DISCONNECT_INCOMPATIBLE] = "incompatible",
    [THRONG_DISCONNECT_PROTOCOL_ERROR] = "protocol_error",
    [THRONG_DISCONNECT_NO_MEMORY] = "no_memory",
    [THRONG_DISCONNECT_OVERFLOW] = "overflow",
    [THRONG_DISCONNECT_REFUSED] = "refused",
    [THRONG_DISCONNECT_DRAINED] = "drained",
    [THRONG_DISCONNECT_CUT_OFF] = "cut_off",
};

static const char *const despawn_names[] = {
    [THRONG_DESPAWN_DESTROYED] = "destroyed",
    [THRONG_DESPAWN_IRRELEVANT] = "irrelevant",
    [THRONG_DESPAWN_TORN_OFF] = "torn_off",
    [THRONG_DESPAWN_STALE] = "stale",
};

const char *throng_version(void)
{
    return THRONG_VERSION;
}

const char *throng_status_name(enum throng_status status)
{
    return (size_t)status < COUNT_OF(status_names) ? status_names[status] : "unknown";
}

const char *throng_disconnect_reason_name(enum throng_disconnect_reason reason)
{
    return (size_t)reason < COUNT_OF(disconnect_names) ? disconnect_names[reason] : "unknown";
}

const char *throng_despawn_reason_name(enum throng_despawn_reason reason)
{
    return (size_t)reason < COUNT_OF(despawn_names) ? despawn_names[reason] : "unknown";
}
