#include "control/admin/answer.h"

#include <inttypes.h>

#include "control/admin/protocol.h"

static answer_function *const answers[COMMAND_COUNT] = {
    [COMMAND_STATUS] = answer_status,
    [COMMAND_ACTOR_SPAWN] = answer_actor_spawn,
    [COMMAND_ACTOR_SET] = answer_actor_set,
    [COMMAND_ACTOR_CALL] = answer_actor_call,
    [COMMAND_ACTOR_HIDE] = answer_actor_hide,
    [COMMAND_ACTOR_UNHIDE] = answer_actor_hide,
    [COMMAND_ACTOR_DESTROY] = answer_actor_destroy,
    [COMMAND_CLIENT_SET] = answer_client_set,
    [COMMAND_CLIENT_VIEW] = answer_client_view,
    [COMMAND_CLIENT_WHY] = answer_client_why,
    [COMMAND_CLIENT_KICK] = answer_client_kick,
    [COMMAND_TOKEN_CREATE] = answer_token_create,
};

bool answer_find_actor(const struct world *world, uint64_t guid, struct actor_info *actor,
                       struct throng_error *error)
{
    return world_find_actor(world, guid, actor) ||
           FAIL(error, THRONG_NOT_FOUND, "there is no actor %" PRIu64, guid);
}

/* Makes the member at `iterator` a string, if it is a number or a bool. */
static bool make_text(json_t *object, void *iterator, struct throng_error *error)
{
    json_t *value = json_object_iter_value(iterator), *text = NULL;
    char word[NUMBER_WORD_BYTES];
    if (json_is_string(value))
        return true;
    if (json_is_integer(value))
        text = json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        text = json_string(word_of_real(json_real_value(value), word));
    else if (json_is_boolean(value))
        text = json_string(json_is_true(value) ? "true" : "false");
    return json_object_iter_set_new(object, iterator, text) == 0 ||
           FAIL(error, THRONG_INVALID, "'%.80s' must be a string, a number or a bool",
                json_object_iter_key(iterator));
}

static bool read_properties(json_t *properties, struct throng_error *error)
{
    if (!json_is_object(properties))
        return FAIL(error, THRONG_INVALID, "'properties' must be an object");
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        if (!make_text(properties, at, error))
            return false;
    return true;
}

static bool read_argument(struct request *request, void *iterator, struct throng_error *error)
{
    const struct command *command = &commands[request->id];
    const char *key = json_object_iter_key(iterator);
    if (strcmp(key, "version") == 0 || strcmp(key, "command") == 0)
        return true;
    if (command->takes_properties && strcmp(key, "properties") == 0)
        return read_properties(json_object_iter_value(iterator), error);

    struct field fields[MAX_ARGUMENTS];
    const struct field *field =
        field_find(command_arguments(request->id, fields), key, "argument", error);
    if (!field || !make_text(request->given, iterator, error))
        return false;
    return field_set(field, json_string_value(json_object_iter_value(iterator)), request, error) ||
           FAIL_WITHIN(error, "%s", key);
}

static bool read_request(json_t *json, struct request *request, struct throng_error *error)
{
    json_int_t version;
    const char *name;
    if (json_unpack(json, "{sI ss}", "version", &version, "command", &name) != 0)
        return FAIL(error, THRONG_INVALID, "a request is an object with a version and a command");
    if (version != ADMIN_VERSION)
        return FAIL(error, THRONG_INVALID,
                    "this throngd speaks admin version %d, not %" JSON_INTEGER_FORMAT,
                    ADMIN_VERSION, version);
    enum command_id id = command_find(name, error);
    if (id == COMMAND_COUNT)
        return false;
    if (!answers[id])
        return FAIL(error, THRONG_INVALID, "'%s' runs in throngctl, not in the daemon", name);

    *request = request_of(id, json);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        if (!read_argument(request, at, error))
            return false;
    for (const struct field *field = commands[id].own_arguments; field->name; field++)
        if (field->use & FIELD_REQUIRED && !(field->use & FIELD_NO_KEY) &&
            !request_has(request, field->name))
            return FAIL(error, THRONG_INVALID, "%s needs '%s'", name, field->name);
    return request_check(request, error);
}

json_t *admin_answer(struct appliance *appliance, const char *line, size_t size)
{
    struct throng_error error = {THRONG_NO_MEMORY, "out of memory"};
    struct request request;
    json_error_t syntax;
    json_t *result = NULL, *json = json_loadb(line, size, JSON_REJECT_DUPLICATES, &syntax);
    if (!json)
        error_set(&error, THRONG_INVALID, "the request is not JSON: %s", syntax.text);
    else if (read_request(json, &request, &error))
        result = answers[request.id](appliance, &request, &error);
    json_decref(json);

    appliance->counters[result ? CONTROL_ADMIN_REQUESTS : CONTROL_ADMIN_REFUSED]++;
    return result ? admin_result(result) : admin_refusal(&error);
}
