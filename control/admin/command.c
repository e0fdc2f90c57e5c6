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

static bool parse_trait(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    struct throng_value value = throng_value_of_kind(field->trait->kind);
    bool parsed = value.kind == THRONG_KIND_BOOL   ? word_to_bool(text, &value.as.boolean, error)
                  : value.kind == THRONG_KIND_REAL ? word_to_real(text, &value.as.real, error)
                  : value.kind == THRONG_KIND_UINT
                      ? word_to_uint(text, &value.as.natural, error)
                      : parse_target(field, text, &value.as.actor, error);
    return parsed && trait_store(field->trait, &value, to, error);
}

static const struct field_type client = {parse_client, NULL}, owner = {parse_owner, NULL},
                               target = {parse_target, NULL}, point = {parse_point, NULL},
                               trait_value = {parse_trait, NULL};

static bool has_any_trait(const struct request *request)
{
    for (unsigned trait = 0; trait < commands[request->id].trait_count; trait++)
        if (request_has_trait(request, trait))
            return true;
    return false;
}

static bool check_actor_set(const struct request *request, struct throng_error *error)
{
    return request_has(request, "owner") || has_any_trait(request) || request->force ||
           request->sleep || json_object_size(json_object_get(request->given, "properties")) ||
           FAIL(error, THRONG_INVALID,
                "nothing to set: give NAME=VALUE, --owner, a trait, --force or --sleep");
}

static bool check_client_set(const struct request *request, struct throng_error *error)
{
    return has_any_trait(request) || FAIL(error, THRONG_INVALID, "nothing to set: give a trait");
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
#define ARGUMENTS(...) .own_arguments = (const struct field[]){__VA_ARGS__, {0}}
#define TRAITS(table) .traits = (table), .trait_count = COUNT_OF(table)

static const struct field common_arguments[] = {
    {"json", &field_bool, AT(json), NULL, "print JSON, an object a line", LOCAL},
    {"help", &field_bool, AT(help), NULL, "print this", LOCAL},
    {0},
};

const struct command commands[COMMAND_COUNT] = {
    [COMMAND_STATUS] = {
        "status", "show what the daemon is doing, and its counters",
        ARGUMENTS({"wait", &field_real, AT(wait_s), "SECONDS",
                   "how long to wait for the daemon to start", LOCAL, 0, 86400})},
    [COMMAND_ACTOR_SPAWN] = {
        "actor spawn", "make an actor, and print its NetGUID",
        ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", IN_ORDER}, OWNER),
        TRAITS(actor_traits), .takes_properties = true},
    [COMMAND_ACTOR_SET] = {
        "actor set", "change an actor's properties, owner or traits, in one frame",
        ARGUMENTS(GUID, OWNER,
                  {"force", &field_bool, AT(force), NULL,
                   "send it now, whatever its class's update rate"},
                  {"sleep", &field_bool, AT(sleep), NULL,
                   "the same, and let it rest until it changes"}),
        TRAITS(actor_traits), .takes_properties = true, .check = check_actor_set},
    [COMMAND_ACTOR_CALL] = {
        "actor call", "call an RPC on an actor's owner, or on all who hold it",
        ARGUMENTS(GUID, {"rpc", &field_text, AT(rpc_name), "RPC", IN_ORDER}),
        .takes_properties = true},
    [COMMAND_ACTOR_HIDE] = {
        "actor hide", "hide an actor from one client, even its owner", ARGUMENTS(GUID, CLIENT)},
    [COMMAND_ACTOR_UNHIDE] = {
        "actor unhide", "stop hiding an actor from a client", ARGUMENTS(GUID, CLIENT)},
    [COMMAND_ACTOR_DESTROY] = {
        "actor destroy", "remove an actor from the world", ARGUMENTS(GUID)},
    [COMMAND_CLIENT_SET] = {
        "client set", "change a client's traits, connected or not",
        ARGUMENTS(CLIENT), TRAITS(client_traits), .check = check_client_set},
    [COMMAND_CLIENT_VIEW] = {
        "client view", "set where a client looks from, connected or not",
        ARGUMENTS(CLIENT,
                  {"at", &point, AT(at), "X,Y,Z", "from a point"},
                  {"yaw", &field_real, AT(yaw_degrees), "DEGREES",
                   "with --at: the direction, from +X toward +Y", .min = -DBL_MAX, DBL_MAX},
                  {"actor", &target, AT(guid), "GUID", "from an actor, or none for no view"},
                  {"viewer", &field_u32, AT(viewer), "N", "which viewer of a split screen",
                   .max = THRONG_MAX_VIEWERS - 1}),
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

static struct field field_of_trait(const struct trait *trait, unsigned number)
{
    static const char *const placeholders[] = {
        [THRONG_KIND_UINT] = "N", [THRONG_KIND_REAL] = "NUMBER", [THRONG_KIND_ACTOR] = "GUID"};
    return (struct field){
        .name = trait->name,
        .type = &trait_value,
        .offset = offsetof(struct request, traits) + number * sizeof(uint64_t),
        .placeholder = placeholders[trait->kind],
        .meaning = trait->meaning,
        .trait = trait,
    };
}

const struct field *command_arguments(enum command_id id, struct field fields[MAX_ARGUMENTS])
{
    const struct command *command = &commands[id];
    size_t count = 0;
    for (const struct field *field = command->own_arguments; field->name; field++)
        fields[count++] = *field;
    assert(count + command->trait_count + COUNT_OF(common_arguments) <= MAX_ARGUMENTS);
    for (unsigned i = 0; i < command->trait_count; i++)
        fields[count++] = field_of_trait(&command->traits[i], i);
    memcpy(&fields[count], common_arguments, sizeof common_arguments);
    return fields;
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

bool request_has_trait(const struct request *request, unsigned trait)
{
    return request_has(request, commands[request->id].traits[trait].name);
}

bool request_check(const struct request *request, struct throng_error *error)
{
    const struct command *command = &commands[request->id];
    return !command->check || command->check(request, error);
}
