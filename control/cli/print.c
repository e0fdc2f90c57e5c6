#include "control/cli/print.h"

#include <errno.h>
#include <time.h>

#include "control/admin/json.h"
#include "protocol/base/text.h"

enum {
    NAME_COLUMNS = 24
};

/* A string without its quotes, where that cannot act on a terminal. */
static void print_plain(json_t *json)
{
    if (json_is_string(json) && text_is_printable(json_string_value(json)))
        fputs(json_string_value(json), stdout);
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

/* A row for each member that is not a collection, null, or an uneventful zero. */
static void print_rows(json_t *object, int indent, bool with_zeros)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        bool zero = json_is_integer(value) && !json_integer_value(value);
        if (json_is_object(value) || json_is_array(value) || json_is_null(value) ||
            (zero && !with_zeros))
            continue;
        printf("%*s%-*s ", indent, "", NAME_COLUMNS - indent, name);
        print_plain(value);
        putchar('\n');
    }
}

static void print_status(json_t *status)
{
    size_t index;
    json_t *shard;
    print_rows(status, 0, true);
    json_array_foreach (json_object_get(status, "shards"), index, shard) {
        printf("\nshard %zu\n", index);
        print_rows(shard, 2, true);
    }
    puts("\ncounters above zero");
    print_rows(json_object_get(status, "counters"), 2, false);
    print_rows(json_object_get(status, "control"), 2, false);
}

static void print_spawn(json_t *result)
{
    print_filled("{guid}\n", result);
}

static void print_why(json_t *why)
{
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
}

static void print_token(json_t *token)
{
    time_t expiry = json_integer_value(json_object_get(token, "expire_unix_s"));
    char when[NUMBER_WORD_BYTES];
    strftime(when, sizeof when, "%F %T %Z", localtime_r(&expiry, &(struct tm){0}));
    print_filled("client {client_id} may connect to {address} once, until ", token);
    puts(when);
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
        printf(" %s\n", path);
    }
}

static void print_pair(const char *name, json_t *value)
{
    printf(" %s=", name);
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

void print_result(const struct request *request, json_t *result)
{
    /* The others succeed in silence. */
    static void (*const printers[COMMAND_COUNT])(json_t *) = {
        [COMMAND_STATUS] = print_status,   [COMMAND_ACTOR_SPAWN] = print_spawn,
        [COMMAND_CLIENT_WHY] = print_why,  [COMMAND_TOKEN_CREATE] = print_token,
        [COMMAND_WATCH] = print_event,     [COMMAND_LEVEL_ADD] = print_placements,
        [COMMAND_KEY_RELOAD] = print_keys,
    };
    if (request->json) {
        write_json(stdout, result);
        putchar('\n');
    } else if (printers[request->id]) {
        printers[request->id](result);
    }
}

bool print_flush(struct throng_error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(error, THRONG_IO, "cannot write to standard output: %s", strerror(errno));
}
