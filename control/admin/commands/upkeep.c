#include "control/admin/commands/rows.h"

enum {
    LONGEST_DRAIN_S = 30 * 86400,
    MOST_PAST_EVENTS = 100000,
};

const char *log_level_name(unsigned level)
{
    static const char *const names[] = {"error", "warning", "info", "debug"};
    return level < COUNT_OF(names) ? names[level] : NULL;
}

const char *event_kind_name(unsigned kind)
{
#define X(NAME, name) #name,
    static const char *const names[] = {EVENT_KINDS(X)};
#undef X
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

static bool parse_kinds(const struct field *field, const char *text, void *to,
                        struct throng_error *error)
{
    for (bool more = true; more;) {
        char word[NUMBER_WORD_BYTES];
        size_t size = strcspn(text, ",");
        unsigned kind;
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        if (!field_choice.parse(field, word, &kind, error))
            return false;
        *(uint32_t *)to |= 1U << kind;
        more = text[size] == ',';
        text += size + 1;
    }
    return true;
}

static bool parse_deadline(const struct field *field, const char *text, void *to,
                           struct throng_error *error)
{
    return field_real.parse(field, text, to, error);
}

static bool parse_addresses(const struct field *field, const char *text, void *to,
                            struct throng_error *error)
{
    struct address_list *list = to;
    if (list->count == TOKEN_MAX_ADDRESSES)
        return FAIL(error, THRONG_LIMIT, "a token has at most %d addresses", TOKEN_MAX_ADDRESSES);
    struct address *address = &list->items[list->count++];
    return field_address.parse(field, text, address, error) &&
           ((!address_is_wildcard(address) && address->port) ||
            FAIL(error, THRONG_INVALID,
                 "no client can send to %s: give an appliance's public address and port", text));
}

static const struct field_type addresses = {parse_addresses, NULL};
static const struct field_type kinds = {parse_kinds, NULL};
static const struct field_type deadline = {parse_deadline, NULL}; /* the help shows no default */

static bool check_drain(const struct request *request, struct throng_error *error)
{
    const struct upkeep_arguments *own = &request->upkeep;
    return own->cancel + own->status + request_has(request, "deadline") <= 1 ||
           FAIL(error, THRONG_INVALID, "give only one of --deadline, --cancel and --status");
}

static bool check_token_create(const struct request *request, struct throng_error *error)
{
    const struct upkeep_arguments *own = &request->upkeep;
    if (!own->key_path && request_has(request, "protocol_id"))
        return FAIL(error, THRONG_INVALID,
                    "--protocol-id goes with --key-file; a daemon knows its own");
    if (own->key_path && !own->addresses.count)
        return FAIL(error, THRONG_INVALID,
                    "--key-file needs --address: the address and port that clients send to");
    return true;
}

/* clang-format off */
#define TICKET {"ticket", &field_u64, AT(upkeep.ticket), .use = FIELD_HIDDEN}
#define OF_FEEDS {"feed", &field_bool, AT(upkeep.feed), NULL, "in feed_key_file, for TCP feeds", STAYS}
#define KEY_FILE(meaning) {"key_file", &field_text, AT(upkeep.key_path), "FILE", meaning, STAYS}

const struct command command_config_check = {
    "config check", "check a config file, with the schema and the key that it names",
    .details = "With FILE it needs no daemon, root or NIC. Without, the daemon checks its own "
               "files under its own flags, and says what a reload would change.",
    ARGUMENTS({"path", &field_text, AT(upkeep.path), "FILE", .use = FIELD_NO_FLAG | FIELD_NO_KEY},
              TICKET)};

const struct command command_config_show = {
    "config show", "list the settings in force, and where each came from",
    .details = "It also says which a reload can change, and what the last reload has left for a "
               "restart. It never shows a key.",
    ARGUMENTS(CURSOR), .list = "settings",
    .columns = "name value source line reloads after_restart"};

const struct command command_config_reload = {
    "config reload", "have the daemon read its config, schema and key files again",
    .details = "SIGHUP does the same. It applies what it can, and names each change that needs a "
               "restart. If any file is bad, nothing changes. No connection is ended.",
    ARGUMENTS(TICKET)};

const struct command command_log_level = {
    "log level", "show or set how much the daemon logs",
    .details = "A level that is set here lasts until the next reload.",
    ARGUMENTS({"level", &field_choice, AT(upkeep.level), "LEVEL", .use = FIELD_NO_FLAG,
               .choice = log_level_name})};

const struct command command_events = {
    "events", "print the daemon's recent events, and then each new one",
    .details = "The log level does not matter here. A reader that falls too far behind gets an "
               "event of the kind gap, which says how many it has missed.",
    .example = "--kind leave,denial --last 100",
    ARGUMENTS({"kind", &kinds, AT(upkeep.kinds), "KIND", "only these kinds, between commas",
               FIELD_REPEATS, .choice = event_kind_name},
              {"client", &argument_client, AT(client_id), "CLIENT", "only those about this client"},
              {"level", &field_choice, AT(upkeep.level), "LEVEL",
               "only those at least this urgent", .choice = log_level_name},
              {"last", &field_u32, AT(upkeep.last), "N", "how many past events come first",
               .max = MOST_PAST_EVENTS},
              {"follow", &field_bool, AT(upkeep.follow), NULL, "end after the past events"},
              CURSOR),
    .list = "events", .columns = "level kind message", .streams = true};

const struct command command_drain = {
    "drain", "refuse joins, fail the health check, and wait until no client is left",
    .details = "At the deadline the rest are disconnected with the reason drained. Without one, "
               "nobody is. The drain goes on if throngctl ends, and until it is cancelled. Run it "
               "again to follow it, or to move its deadline.",
    ARGUMENTS({"deadline", &deadline, AT(upkeep.deadline_s), "SECONDS",
               "disconnect those who are left after this long", .max = LONGEST_DRAIN_S},
              {"wait", &field_bool, AT(upkeep.wait), NULL, "begin it, and do not wait", STAYS},
              {"cancel", &field_bool, AT(upkeep.cancel), NULL, "take joins again"},
              {"status", &field_bool, AT(upkeep.status), NULL, "only say how far it has come"}),
    .check = check_drain};

const struct command command_key_create = {
    "key create", "write a new random key to a file",
    .details = "For tokens, or for TCP feeds. It needs no daemon, and never overwrites a file.",
    ARGUMENTS({"out", &field_text, AT(upkeep.path), "FILE", "where to write it, with mode 0600",
               FIELD_REQUIRED | FIELD_NO_KEY})};

const struct command command_key_list = {
    "key list", "show the fingerprint and the role of each key",
    ARGUMENTS(KEY_FILE("those of this file, with no daemon"))};

const struct command command_key_reload = {
    "key reload", "have the daemon read its key files again",
    .details = "A bad file is refused, and the old keys stay. No connection is affected.",
    ARGUMENTS(TICKET)};

const struct command command_key_rotate = {
    "key rotate", "put a new key in the daemon's key file, ahead of the old one, and reload it",
    .details = "Tokens of both keys then open. Give your backend the new key, and run key retire "
               "once the old tokens have expired. It needs the right to replace the file.",
    ARGUMENTS({"from", &field_text, AT(upkeep.key_path), "FILE",
               "take the new key from this file, and not a random one", STAYS},
              OF_FEEDS)};

const struct command command_key_retire = {
    "key retire", "take the second key out of the daemon's key file, and reload it",
    .details = "Its tokens no longer open. Connections that were made with them stay.",
    ARGUMENTS(OF_FEEDS)};

const struct command command_token_create = {
    "token create", "issue a token that is good for one connection",
    .details = "Without --address it lists this appliance, and then the others of its cluster that "
               "would take it, those with the fewest clients first. A client tries them in order.",
    .example = "--client-id 7 --out seven.token",
    ARGUMENTS({"client_id", &argument_client, AT(client_id), "CLIENT",
               "the client id that it admits", FIELD_REQUIRED},
              {"out", &field_text, AT(token_path), "FILE", "where to write it, with mode 0600",
               FIELD_REQUIRED | FIELD_NO_KEY},
              {"expire", &field_u32, AT(expire_s), "SECONDS",
               "how long it can be used to connect", .min = 1, 365 * 86400},
              {"timeout", &field_u32, AT(timeout_s), "SECONDS",
               "the silence that ends its connection", .min = 1, 86400},
              KEY_FILE("seal it with this file's first key, with no daemon"),
              {"address", &addresses, AT(upkeep.addresses), "ADDR",
               "an appliance's public address; give one for each to try", FIELD_REPEATS},
              {"protocol_id", &field_u64, AT(upkeep.protocol_id), "N",
               "with --key-file: the daemon's protocol id", STAYS}),
    .check = check_token_create};

const struct command command_token_show = {
    "token show", "show a token's public fields, and whether it has expired",
    .details = "It needs no daemon, and never shows the token's keys.",
    ARGUMENTS({"path", &field_text, AT(token_path), "FILE",
               .use = FIELD_REQUIRED | FIELD_NO_FLAG | FIELD_NO_KEY},
              KEY_FILE("also say which of these keys opens it, and its client id"))};
/* clang-format on */
