#include "control/admin/answer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "control/admin/json.h"
#include "control/admin/protocol.h"

#define X(NAME, name) [COMMAND_##NAME] = answer_##name,
static answer_function *const answers[COMMAND_COUNT] = {COMMANDS(X, COMMAND_SKIPPED, X)};
#undef X

static bool is_level_class(const struct throng_class *cls)
{
    return !class_check_unreserved(cls, NULL);
}

bool answer_find_actor(const struct world *world, uint64_t guid, struct actor_info *actor,
                       struct throng_error *error)
{
    return (world_find_actor(world, guid, actor) && !is_level_class(actor->cls)) ||
           FAIL(error, THRONG_NOT_FOUND, "there is no actor %" PRIu64, guid);
}

bool answer_find_client(const struct appliance *appliance, uint64_t client_id,
                        struct throng_error *error)
{
    return world_is_connected(appliance->world, client_id) ||
           FAIL(error, THRONG_NOT_FOUND, "client %" PRIu64 " is not connected%s", client_id,
                appliance->seat.role == ROLE_EDGE ? " to this edge" : "");
}

bool answer_find_own_client(const struct appliance *appliance, uint64_t client_id,
                            struct throng_error *error)
{
    const char *edge = world_client_appliance(appliance->world, client_id);
    if (edge)
        return FAIL(error, THRONG_NOT_FOUND, "client %" PRIu64 " is on appliance %s: ask there",
                    client_id, edge);
    return answer_find_client(appliance, client_id, error);
}

const struct throng_class *answer_find_class(const void *world, const char *path,
                                             struct throng_error *error)
{
    const struct throng_class *cls = world_find_class(world, path);
    if (cls && !is_level_class(cls))
        return cls;
    struct guess guess = {.word = path};
    for (uint32_t i = 0; (cls = world_class_at(world, i)); i++)
        if (!is_level_class(cls))
            guess_offer(&guess, cls->spec.path);
    guess_fail(&guess, "class", error);
    return NULL;
}

/* A number or a bool is replaced by its text, since a field may borrow that. */
static bool read_single(struct request *request, const struct field *field, void *iterator,
                        struct throng_error *error)
{
    char word[NUMBER_WORD_BYTES];
    json_t *text = json_string(text_of_json(json_object_iter_value(iterator), word));
    if (json_object_iter_set_new(request->given, iterator, text) != 0)
        return FAIL(error, THRONG_INVALID, "'%s' must be a string, a number or a bool",
                    field->name);
    return field_set(field, json_string_value(text), request, error) ||
           FAIL_WITHIN(error, "%s", field->name);
}

static bool read_repeated(struct request *request, const struct field *field, json_t *list,
                          struct throng_error *error)
{
    size_t count = 0;
    for (const char *text; (text = json_string_value(json_array_get(list, count))); count++)
        if (!field_set(field, text, request, error))
            return FAIL_WITHIN(error, "%s", field->name);
    return (json_is_array(list) && count == json_array_size(list)) ||
           FAIL(error, THRONG_INVALID, "'%s' must be a list of strings", field->name);
}

static bool read_argument(struct request *request, void *iterator, struct throng_error *error)
{
    const struct command *command = commands[request->id];
    const char *key = json_object_iter_key(iterator);
    json_t *value = json_object_iter_value(iterator);
    if (strcmp(key, "version") == 0 || strcmp(key, "command") == 0)
        return true;
    if ((command->takes_properties && strcmp(key, "properties") == 0) ||
        (command->attachment && strcmp(key, command->attachment) == 0))
        return json_is_object(value) || FAIL(error, THRONG_INVALID, "'%s' must be an object", key);

    struct field fields[MAX_ARGUMENTS];
    const struct field *field =
        field_find(command_arguments(request->id, fields), key, "argument", error);
    return field && (field->use & FIELD_REPEATS ? read_repeated(request, field, value, error)
                                                : read_single(request, field, iterator, error));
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
    for (const struct field *field = commands[id]->own_arguments; field->name; field++)
        if (field->use & FIELD_REQUIRED && !(field->use & FIELD_NO_KEY) &&
            !request_has(request, field->name))
            return FAIL(error, THRONG_INVALID, "%s needs '%s'", name, field->name);
    return request_check(request, error);
}

static bool check_seat(const struct appliance *appliance, const struct request *request,
                       struct throng_error *error)
{
    return !commands[request->id]->edits ||
           seat_check_not_edge(&appliance->seat, "takes no edits", error);
}

void errand_end(struct errand *errand)
{
    free(errand->state);
    *errand = (struct errand){0};
}

json_t *admin_answer(struct appliance *appliance, const char *line, size_t size,
                     struct errand *errand)
{
    struct throng_error error = {THRONG_NO_MEMORY, "out of memory"};
    struct request request;
    json_error_t syntax;
    json_t *result = NULL, *json = json_loadb(line, size, JSON_REJECT_DUPLICATES, &syntax);
    errand->began_us = errand->began_us ?: appliance->now().us;
    if (!json) {
        error_set(&error, THRONG_INVALID, "the request is not JSON: %s", syntax.text);
    } else if (read_request(json, &request, &error) && check_seat(appliance, &request, &error)) {
        request.errand = errand;
        result = answers[request.id](appliance, &request, &error);
    }
    json_decref(json);
    if (result == ANSWER_LATER)
        return NULL;

    errand_end(errand);
    appliance->counters[result ? CONTROL_ADMIN_REQUESTS : CONTROL_ADMIN_REFUSED]++;
    return result ? admin_result(result) : admin_refusal(&error);
}
