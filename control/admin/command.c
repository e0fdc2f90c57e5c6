#include "control/admin/command.h"

#include <float.h>

static bool parse_client(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    return field_u64.parse(field, text, to, error) &&
           (*(uint64_t *)to != THRONG_NO_CLIENT ||
            FAIL(error, THRONG_INVALID, "client id %s is reserved: it means nobody", text));
}

static bool parse_owner(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    *(uint64_t *)to = THRONG_NO_CLIENT;
    return strcmp(text, "none") == 0 || parse_client(field, text, to, error);
}

static bool parse_target(const struct field *field, const char *text, void *to,
                         struct throng_error *error)
{
    *(uint64_t *)to = 0;
    return strcmp(text, "none") == 0 || field_u64.parse(field, text, to, error);
}

static bool parse_point(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    (void)field;
    return word_to_reals(text, to, 3, error);
}

static const struct field_type client = {parse_client, NULL}, owner = {parse_owner, NULL},
                               target = {parse_target, NULL}, point = {parse_point, NULL};

static bool check_set(const struct request *request, struct throng_error *error)
{
    return request_has(request, "owner") ||
           json_object_size(json_object_get(request->given, "properties")) ||
           FAIL(error, THRONG_INVALID, "nothing to set: give NAME=VALUE or --owner");
}

static bool check_view(const struct request *request, struct throng_error *error)
{
    if (request_has(request, "at") == request_has(request, "actor"))
        return FAIL(error, THRONG_INVALID, "give either --at or --actor");
    if (request_has(request, "yaw") && !request_has(request, "at"))
        return FAIL(error, THRONG_INVALID, "--yaw goes with --at; an actor has its own facing");
    return true;
}

/* clang-format off */
#define AT(member) .offset = offsetof(struct request, member)
#define IN_ORDER .use = (FIELD_REQUIRED | FIELD_NO_FLAG)
#define LOCAL .use = FIELD_NO_KEY
#define GUID {"guid", &field_u64, AT(guid), "GUID", IN_ORDER}
#define CLIENT {"client_id", &client, AT(client_id), "CLIENT", IN_ORDER}
#define OWNER {"owner", &owner, AT(owner), "CLIENT", "the client id that owns it, or none"}
#define ARGUMENTS(...) .arguments = (const struct field[]){                          \
    __VA_ARGS__,                                                                     \
    {"json", &field_bool, AT(json), NULL, "print JSON, an object a line", LOCAL},    \
    {"help", &field_bool, AT(help), NULL, "print this", LOCAL},                      \
    {0}}

const struct command commands[COMMAND_COUNT] = {
    [COMMAND_STATUS] = {
        "status", "show what the daemon is doing, and its counters",
        ARGUMENTS({"wait", &field_real, AT(wait_s), "SECONDS",
                   "how long to wait for the daemon to start", LOCAL, 0, 86400})},
    [COMMAND_ACTOR_SPAWN] = {
        "actor spawn", "make an actor, and print its NetGUID",
        ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", IN_ORDER}, OWNER),
        .takes_properties = true},
    [COMMAND_ACTOR_SET] = {
        "actor set", "change an actor's properties or its owner, in one frame",
        ARGUMENTS(GUID, OWNER), .takes_properties = true, .check = check_set},
    [COMMAND_ACTOR_DESTROY] = {
        "actor destroy", "remove an actor from the world", ARGUMENTS(GUID)},
    [COMMAND_CLIENT_VIEW] = {
        "client view", "set where a client looks from, connected or not",
        ARGUMENTS(CLIENT,
                  {"at", &point, AT(at), "X,Y,Z", "from a point"},
                  {"yaw", &field_real, AT(yaw_degrees), "DEGREES",
                   "with --at: the direction, from +X toward +Y", .min = -DBL_MAX, DBL_MAX},
                  {"actor", &target, AT(guid), "GUID", "from an actor, or none for no view"}),
        .check = check_view},
    [COMMAND_CLIENT_WHY] = {
        "client why", "say why an actor is relevant to a client, or is not",
        ARGUMENTS(CLIENT, GUID)},
    [COMMAND_CLIENT_KICK] = {
        "client kick", "end a client's connection", ARGUMENTS(CLIENT)},
    [COMMAND_TOKEN_CREATE] = {
        "token create", "issue a token that is good for one connection",
        ARGUMENTS({"client_id", &client, AT(client_id), "CLIENT", "the client id that it admits",
                   FIELD_REQUIRED},
                  {"out", &field_text, AT(token_path), "FILE", "where to write it, with mode 0600",
                   FIELD_REQUIRED | FIELD_NO_KEY},
                  {"expire", &field_u32, AT(expire_s), "SECONDS",
                   "how long it can be used to connect", .min = 1, 365 * 86400},
                  {"timeout", &field_u32, AT(timeout_s), "SECONDS",
                   "the silence that ends its connection", .min = 1, 86400})},
    [COMMAND_WATCH] = {
        "watch", "connect as a client over UDP, and print each event",
        ARGUMENTS({"token", &field_text, AT(token_path), "FILE", "a connect token",
                   FIELD_REQUIRED | FIELD_NO_KEY})},
};
/* clang-format on */

enum command_id command_find(const char *name, struct throng_error *error)
{
    struct guess guess = {.word = name};
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        if (strcmp(name, commands[id].name) == 0)
            return id;
        guess_offer(&guess, commands[id].name);
    }
    guess_fail(&guess, "command", error);
    return COMMAND_COUNT;
}

struct request request_of(enum command_id id, json_t *given)
{
    return (struct request){
        .id = id, .given = given, .owner = THRONG_NO_CLIENT, .expire_s = 600, .timeout_s = 10};
}

bool request_has(const struct request *request, const char *name)
{
    return json_object_get(request->given, name);
}

bool request_check(const struct request *request, struct throng_error *error)
{
    const struct command *command = &commands[request->id];
    return !command->check || command->check(request, error);
}
