/*
 * The admin socket's protocol: a line of JSON asks, and a line of JSON answers.
 *
 *   {"version":1,"command":"actor set","guid":2,"properties":{"health":"40"}}
 *   {"version":1,"result":{"guid":2,"frame":7}}
 *   {"version":1,"error":{"status":"not_found","message":"there is no actor 2"}}
 *
 * command.c lists the commands and their arguments. An argument is the text that an operator would
 * type; a JSON number or bool stands for its own text. A property's value may also be the list or
 * the object that its text would spell.
 */
#pragma once

#include <jansson.h>
#include <sys/un.h>

#include "protocol/base/error.h"

#define ADMIN_SOCKET_NAME "admin.sock"

enum {
    ADMIN_VERSION = 1,
    ADMIN_MAX_REQUEST_BYTES = 4 << 20,
    ADMIN_MAX_ANSWER_BYTES = 16 << 20,
    ADMIN_MAX_CONNECTIONS = 32,
    ADMIN_OWN_CONNECTIONS = 16, /* more, which only the daemon's own HTTP thread may take */
};

/* The address of the socket `name` in `run_dir`. */
bool admin_socket_address(const char *run_dir, const char *name, struct sockaddr_un *address,
                          struct throng_error *error);

/* The two kinds of answer. The first takes `result`. */
json_t *admin_result(json_t *result);
json_t *admin_refusal(const struct throng_error *error);

/* Returns a new reference to an answer's result, or fails with its error. */
json_t *admin_open_answer(json_t *answer, struct throng_error *error);
