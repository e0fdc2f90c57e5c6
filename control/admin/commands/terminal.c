#include "control/admin/commands/rows.h"
#include "protocol/feed.h"

const char *top_view_name(unsigned view)
{
    static const char *const names[TOP_VIEW_COUNT] = {"overview", "shards", "classes", "clients",
                                                      "drops"};
    return view < TOP_VIEW_COUNT ? names[view] : NULL;
}

const char *top_sort_name(unsigned sort)
{
#define X(NAME, name, ...) name,
    static const char *const names[] = {TOP_SORTS(X)};
#undef X
    return sort < TOP_SORT_COUNT ? names[sort] : NULL;
}

/* clang-format off */
const struct field global_flags[] = {
    {"json", &field_bool, AT(json), NULL, "print JSON, an object a line", STAYS},
    {"run_dir", &field_text, AT(terminal.run_dir), "DIR",
     "the daemon's sockets, if not in $" RUN_DIR_VARIABLE " or " RUN_DIR_DEFAULT, STAYS},
    {"help", &field_bool, AT(help), NULL, "explain a command, or a noun", STAYS},
    {"version", &field_bool, AT(terminal.version), NULL, "print the program's version", STAYS},
    {0},
};

const struct command command_top = {
    "top", "show shards, traffic, classes, the worst clients and drops, live",
    .details = "The keys 1 to 5, Tab, Left and Right choose a view, Up and Down scroll it, s sorts "
               "it anew, p pauses and q quits. With --count or --json, or off a terminal, it "
               "prints plainly, by default once. It reads some 2,000 clients at a time and keeps "
               "the worst 200, so among more a row may be several intervals old. The order "
               "'trouble' has saturated clients first, and then goes by round trip. It outlasts a "
               "restart of the daemon.",
    .example = "--view clients --sort rtt",
    ARGUMENTS({"view", &field_choice, AT(terminal.view), "VIEW", "what to show first", STAYS,
               .choice = top_view_name},
              {"sort", &field_choice, AT(terminal.sort), "ORDER",
               "of the clients or, by the last three, of the classes", STAYS,
               .choice = top_sort_name},
              {"interval", &field_real, AT(terminal.interval_s), "SECONDS",
               "between two looks, if not 1", STAYS, 0.1, 3600},
              {"count", &field_u32, AT(terminal.count), "N",
               "print so many times, or with 0 for ever", STAYS, 0, UINT32_MAX})};

const struct command command_watch = {
    "watch", "connect as a client over UDP, and print each event",
    .details = "It is a real client, and shows what a game would be told. On SIGINT or SIGTERM it "
               "says goodbye and exits with 0. Any other end of the connection is a failure.",
    ARGUMENTS({"token", &field_text, AT(token_path), "FILE", "a connect token",
               FIELD_REQUIRED | FIELD_NO_KEY},
              {"level", &argument_path, 0, "FILE", "load this level file",
               .use = FIELD_NO_KEY | FIELD_REPEATS},
              {"manual_ready", &field_bool, AT(manual_ready), NULL,
               "in each space, be ready only at SIGUSR1", STAYS})};
/* clang-format on */
