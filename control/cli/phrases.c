#include "control/cli/phrases.h"

#include <time.h>

#include "control/admin/json.h"
#include "control/cli/cell.h"
#include "control/cli/shape.h"

/* A string without its quotes, where that cannot act on a terminal. */
static void print_plain(json_t *json)
{
    if (json_is_string(json))
        cell_write_text(stdout, json_string_value(json));
    else
        write_json(stdout, json);
}

/* Prints `format`, in which {name} stands for that member of `object`. */
static void print_filled(const char *format, json_t *object)
{
    while (*format) {
        size_t size = strcspn(format, "{}");
        if (format[size] == '}')
            print_plain(json_object_getn(object, format, size));
        else
            fwrite(format, 1, size, stdout);
        format += size + (format[size] != '\0');
    }
}

static void print_nothing(json_t *result)
{
    (void)result;
}

static void print_spawn(json_t *result)
{
    print_filled("{guid}\n", result);
}

static void print_why(json_t *why)
{
    static const char *const said[] = {"client_id", "guid",         "class",  "connected",
                                       "relevant",  "rule",         "reason", "decided_by",
                                       "distance",  "cull_distance"};
    bool relevant = json_is_true(json_object_get(why, "relevant"));
    print_filled("actor {guid} ({class}) is ", why);
    fputs(relevant ? "relevant" : "not relevant", stdout);
    print_filled(" to client {client_id}", why);
    if (json_object_get(why, "decided_by"))
        print_filled(", by the answer for actor {decided_by}", why);
    print_filled(": {reason}", why);
    if (json_object_get(why, "distance"))
        print_filled(" ({distance} away, of {cull_distance})", why);
    putchar('\n');

    json_t *rest = json_copy(why);
    for (size_t i = 0; i < COUNT_OF(said); i++)
        json_object_del(rest, said[i]);
    shape_write(stdout, rest, NULL);
    json_decref(rest);
}

static void print_token(json_t *token)
{
    time_t expiry = json_integer_value(json_object_get(token, "expire_unix_s"));
    char when[NUMBER_WORD_BYTES];
    strftime(when, sizeof when, "%F %T %Z", localtime_r(&expiry, &(struct tm){0}));
    print_filled("client {client_id} may connect to ", token);
    size_t index;
    json_t *address;
    json_array_foreach (json_object_get(token, "addresses"), index, address) {
        fputs(index ? " or " : "", stdout);
        print_plain(address);
    }
    printf(" once, until %s\n", when);
}

static void print_keys(json_t *result)
{
    print_filled("keys that open tokens: {keys}\n", result);
}

static void print_placements(json_t *level)
{
    const char *path;
    json_t *guid, *placements = json_object_get(level, "placements");
    json_object_foreach (placements, path, guid) {
        print_plain(guid);
        putchar(' ');
        cell_write_text(stdout, path);
        putchar('\n');
    }
}

static void print_pair(const char *name, json_t *value)
{
    putchar(' ');
    cell_write_text(stdout, name);
    putchar('=');
    write_json(stdout, value);
}

/* Words that cannot be mistaken stand alone. All else has its name, and text its quotes. */
static void print_event(json_t *event)
{
    static const char *const words[] = {"guid",  "class",    "rpc",    "reason",
                                        "proxy", "property", "change", "target"};
    const char *name;
    json_t *value, *rest = json_copy(event);
    json_t *values = json_object_get(event, "properties") ?: json_object_get(event, "args");
    print_filled("{event}", event);
    json_object_del(rest, "event");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (json_object_del(rest, words[i]) == 0) {
            putchar(' ');
            print_plain(json_object_get(event, words[i]));
        }
    }
    json_object_foreach (rest, name, value)
        if (value != values)
            print_pair(name, value);
    json_object_foreach (values, name, value)
        print_pair(name, value);
    putchar('\n');
    json_decref(rest);
}

phrase_function *const phrases[COMMAND_COUNT] = {
    [COMMAND_ACTOR_SPAWN] = print_spawn,
    [COMMAND_CLIENT_WHY] = print_why,
    [COMMAND_KEY_RELOAD] = print_keys,
    [COMMAND_LEVEL_ADD] = print_placements,
    [COMMAND_TOKEN_CREATE] = print_token,
    [COMMAND_WATCH] = print_event,

    /* An edit succeeds in silence. */
    [COMMAND_ACTOR_CALL] = print_nothing,
    [COMMAND_ACTOR_DESTROY] = print_nothing,
    [COMMAND_ACTOR_HIDE] = print_nothing,
    [COMMAND_ACTOR_SET] = print_nothing,
    [COMMAND_ACTOR_TEAR_OFF] = print_nothing,
    [COMMAND_ACTOR_UNHIDE] = print_nothing,
    [COMMAND_CLIENT_ADMIT] = print_nothing,
    [COMMAND_CLIENT_KICK] = print_nothing,
    [COMMAND_CLIENT_REFUSE] = print_nothing,
    [COMMAND_CLIENT_SET] = print_nothing,
    [COMMAND_CLIENT_VIEW] = print_nothing,
    [COMMAND_LEVEL_REMOVE] = print_nothing,
};
