#include "control/admin/commands/rows.h"

static bool check_actor_spawn(const struct request *request, struct throng_error *error)
{
    return !request->outer || request_suits_subobject(request, error);
}

static bool check_actor_set(const struct request *request, struct throng_error *error)
{
    return request_has(request, "owner") || request_has_any_trait(request) || request->force ||
           request->sleep || request_has_values(request) ||
           FAIL(error, THRONG_INVALID,
                "nothing to set: give NAME=VALUE, --file, --remove, --owner, a trait, --force or "
                "--sleep");
}

/* clang-format off */
const struct command command_actor_spawn = {
    "actor spawn", "make an actor, and print its NetGUID",
    ARGUMENTS({"class", &field_text, AT(class_path), "CLASS", IN_ORDER}, FILES, OWNER,
              {"outer", &argument_target, AT(outer), "GUID",
               "make it a subobject of this actor"}),
    TRAITS(actor_traits), VALUES, .check = check_actor_spawn, EDITS};

const struct command command_actor_set = {
    "actor set", "change an actor's properties, owner or traits, in one frame",
    ARGUMENTS(GUID, FILES,
              {"remove", &argument_item, 0, "NAME.KEY", "take an item out of a collection",
               .use = FIELD_REPEATS},
              OWNER,
              {"force", &field_bool, AT(force), NULL,
               "send it now, whatever its class's update rate"},
              {"sleep", &field_bool, AT(sleep), NULL,
               "the same, and let it rest until it changes"}),
    TRAITS(actor_traits), VALUES, .check = check_actor_set, EDITS};

const struct command command_actor_call = {
    "actor call", "call an RPC on an actor's owner, or on all who hold it",
    ARGUMENTS(GUID, {"rpc", &field_text, AT(rpc_name), "RPC", IN_ORDER}, FILES), VALUES, EDITS};

const struct command command_actor_hide = {
    "actor hide", "hide an actor from one client, even its owner", ARGUMENTS(GUID, CLIENT), EDITS};

const struct command command_actor_unhide = {
    "actor unhide", "stop hiding an actor from a client", ARGUMENTS(GUID, CLIENT), EDITS};

const struct command command_actor_destroy = {
    "actor destroy", "remove an actor from the world", ARGUMENTS(GUID), EDITS};

const struct command command_actor_tear_off = {
    "actor tear-off", "end an actor's replication, and let clients keep their copy",
    ARGUMENTS(GUID), EDITS};

const struct command command_level_add = {
    "level add", "spawn the actors of a level file, and print their NetGUIDs",
    ARGUMENTS({"file", &field_text, AT(level_path), "FILE",
               .use = FIELD_REQUIRED | FIELD_NO_FLAG | FIELD_NO_KEY},
              SPACE("the space to put it in")),
    .attachment = "level", EDITS};

const struct command command_level_remove = {
    "level remove", "destroy what is left of a level's actors",
    ARGUMENTS({"name", &field_text, AT(level_name), "NAME", IN_ORDER},
              SPACE("the space that it is in")), EDITS};
/* clang-format on */
