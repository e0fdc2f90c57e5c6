#include "control/admin/command.h"

#include <float.h>

#include "control/admin/argument.h"

static bool has_any_trait(const struct request *request)
{
    for (unsigned trait = 0; trait < commands[request->id].trait_count; trait++)
        if (request_has_trait(request, trait))
            return true;
    return false;
}

static bool check_actor_spawn(const struct request *request, struct throng_error *error)
{
    return !request->outer || request_suits_subobject(request, error);
}

static bool check_actor_set(const struct request *request, struct throng_error *error)
{
    return request_has(request, "owner") || has_any_trait(request) || request->force ||
           request->sleep || request_has_values(request) ||
           FAIL(error, THRONG_INVALID,
                "nothing to set: give NAME=VALUE, --file, --remove, --owner, a trait, --force or "
                "--sleep");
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
#define CLIENT {"client_id", &argument_client, AT(client_id), "CLIENT", IN_ORDER}
#define OWNER {"owner", &argument_owner, AT(owner), "CLIENT", "the client id that owns it, or none"}
#define SPACE(meaning) {"space", &field_u32, AT(space), "N", meaning, .max = UINT32_MAX}
#define FILES {"file", &argument_named_path, 0, "NAME=FILE", "take that value from a file", \
               .use = (FIELD_NO_KEY | FIELD_REPEATS)}
#define VALUES .takes_properties = true, .attachment = "files"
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
        ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", IN_ORDER}, FILES, OWNER,
                  {"outer", &argument_target, AT(outer), "GUID",
                   "make it a subobject of this actor"}),
        TRAITS(actor_traits), VALUES, .check = check_actor_spawn},
    [COMMAND_ACTOR_SET] = {
        "actor set", "change an actor's properties, owner or traits, in one frame",
        ARGUMENTS(GUID, FILES,
                  {"remove", &argument_item, 0, "NAME.KEY", "take an item out of a collection",
                   .use = FIELD_REPEATS},
                  OWNER,
                  {"force", &field_bool, AT(force), NULL,
                   "send it now, whatever its class's update rate"},
                  {"sleep", &field_bool, AT(sleep), NULL,
                   "the same, and let it rest until it changes"}),
        TRAITS(actor_traits), VALUES, .check = check_actor_set},
    [COMMAND_ACTOR_CALL] = {
        "actor call", "call an RPC on an actor's owner, or on all who hold it",
        ARGUMENTS(GUID, {"rpc", &field_text, AT(rpc_name), "RPC", IN_ORDER}, FILES), VALUES},
    [COMMAND_ACTOR_HIDE] = {
        "actor hide", "hide an actor from one client, even its owner", ARGUMENTS(GUID, CLIENT)},
    [COMMAND_ACTOR_UNHIDE] = {
        "actor unhide", "stop hiding an actor from a client", ARGUMENTS(GUID, CLIENT)},
    [COMMAND_ACTOR_DESTROY] = {
        "actor destroy", "remove an actor from the world", ARGUMENTS(GUID)},
    [COMMAND_ACTOR_TEAR_OFF] = {
        "actor tear-off", "end an actor's replication, and let clients keep their copy",
        ARGUMENTS(GUID)},
    [COMMAND_LEVEL_ADD] = {
        "level add", "spawn the actors of a level file, and print their NetGUIDs",
        ARGUMENTS({"file", &field_text, AT(level_path), "FILE",
                   .use = FIELD_REQUIRED | FIELD_NO_FLAG | FIELD_NO_KEY},
                  SPACE("the space to put it in")),
        .attachment = "level"},
    [COMMAND_LEVEL_REMOVE] = {
        "level remove", "destroy what is left of a level's actors",
        ARGUMENTS({"name", &field_text, AT(level_name), "NAME", IN_ORDER},
                  SPACE("the space that it is in"))},
    [COMMAND_CLIENT_SET] = {
        "client set", "change a client's traits, connected or not",
        ARGUMENTS(CLIENT), TRAITS(client_traits), .check = check_client_set},
    [COMMAND_CLIENT_VIEW] = {
        "client view", "set where a client looks from, connected or not",
        ARGUMENTS(CLIENT,
                  {"at", &argument_point, AT(at), "X,Y,Z", "from a point"},
                  {"yaw", &field_real, AT(yaw_degrees), "DEGREES",
                   "with --at: the direction, from +X toward +Y", .min = -DBL_MAX, DBL_MAX},
                  {"actor", &argument_target, AT(guid), "GUID",
                   "from an actor, or none for no view"},
                  {"viewer", &field_u32, AT(viewer), "N", "which viewer of a split screen",
                   .max = THRONG_MAX_VIEWERS - 1}),
        .check = check_view},
    [COMMAND_CLIENT_WHY] = {
        "client why", "say why an actor is relevant to a client, or is not",
        ARGUMENTS(CLIENT, GUID)},
    [COMMAND_CLIENT_ADMIT] = {
        "client admit", "let a connected client into a space",
        ARGUMENTS(CLIENT, SPACE("which one"))},
    [COMMAND_CLIENT_REFUSE] = {
        "client refuse", "end a client's connection, and tell it why",
        ARGUMENTS(CLIENT,
                  {"reason", &argument_reason, AT(reason), "TEXT", "words for the player"})},
    [COMMAND_CLIENT_KICK] = {
        "client kick", "end a client's connection", ARGUMENTS(CLIENT)},
    [COMMAND_TOKEN_CREATE] = {
        "token create", "issue a token that is good for one connection",
        ARGUMENTS({"client_id", &argument_client, AT(client_id), "CLIENT",
                   "the client id that it admits", FIELD_REQUIRED},
                  {"out", &field_text, AT(token_path), "FILE", "where to write it, with mode 0600",
                   FIELD_REQUIRED | FIELD_NO_KEY},
                  {"expire", &field_u32, AT(expire_s), "SECONDS",
                   "how long it can be used to connect", .min = 1, 365 * 86400},
                  {"timeout", &field_u32, AT(timeout_s), "SECONDS",
                   "the silence that ends its connection", .min = 1, 86400})},
    [COMMAND_KEY_RELOAD] = {
        "key reload", "have the daemon read its key file again",
        .own_arguments = (const struct field[]){{0}}},
    [COMMAND_WATCH] = {
        "watch", "connect as a client over UDP, and print each event",
        ARGUMENTS({"token", &field_text, AT(token_path), "FILE", "a connect token",
                   FIELD_REQUIRED | FIELD_NO_KEY},
                  {"level", &argument_path, 0, "FILE", "load this level file",
                   .use = FIELD_NO_KEY | FIELD_REPEATS},
                  {"manual_ready", &field_bool, AT(manual_ready), NULL,
                   "in each space, be ready only at SIGUSR1", LOCAL})},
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
        .type = &argument_trait,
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

bool request_has_values(const struct request *request)
{
    return json_object_size(json_object_get(request->given, "properties")) ||
           json_object_size(json_object_get(request->given, "files")) ||
           json_array_size(json_object_get(request->given, "remove")) ||
           request_has(request, "file");
}

bool request_suits_subobject(const struct request *request, struct throng_error *error)
{
    const char *given = request_has(request, "owner") ? "owner" : NULL;
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        if (trait != THRONG_TRAIT_CUSTOM && request_has_trait(request, trait))
            given = actor_traits[trait].name;
    return !given || FAIL(error, THRONG_INVALID, "a subobject takes '%s' from its actor", given);
}

bool request_check(const struct request *request, struct throng_error *error)
{
    const struct command *command = &commands[request->id];
    return !command->check || command->check(request, error);
}
