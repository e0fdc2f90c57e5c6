#include "control/cli/manual/parts.h"

#include <ctype.h>

#include "control/cli/help.h"
#include "control/cli/invocation.h"
#include "control/cli/names.h"
#include "control/cli/outcome.h"
#include "control/daemon/settings.h"

enum {
    PARAGRAPH_BYTES = 4096
};

/* Traits are listed once, and not under each command that takes them. */
static void write_fields(const struct manual *manual, const struct field *fields,
                         const void *defaults, bool traits)
{
    bool begun = false;
    typeof(flag_describe) *describe = fields == setting_fields ? flag_describe : help_describe;
    for (const struct field *field = fields; field->name; field++) {
        struct flag_help help;
        if (traits != (field->trait != NULL) || !describe(field, defaults, &help))
            continue;
        if (!begun)
            manual->markup->list(manual->out);
        begun = true;
        manual->markup->entry(manual->out, &help);
    }
}

static void write_arguments(const struct manual *manual, enum command_id id, bool traits)
{
    struct request defaults = request_of(id, NULL);
    struct field fields[MAX_ARGUMENTS + GLOBAL_FLAG_COUNT];
    write_fields(manual, invocation_fields(id, false, fields), &defaults, traits);
}

static void write_command(const struct manual *manual, enum command_id id)
{
    const struct command *command = commands[id];
    char text[PARAGRAPH_BYTES], synopsis[SYNOPSIS_BYTES];
    manual->markup->heading(manual->out, command->name);
    snprintf(text, sizeof text, "throngctl %s%s", command->name, help_synopsis(id, synopsis));
    manual->markup->command_line(manual->out, text);
    snprintf(text, sizeof text, "%c%s.%s%s%s", toupper(*command->summary), command->summary + 1,
             command->details ? " " : "", command->details ?: "",
             command->example ? " For example:" : "");
    manual->markup->paragraph(manual->out, text);
    if (command->example) {
        snprintf(text, sizeof text, "throngctl %s %s", command->name, command->example);
        manual->markup->command_line(manual->out, text);
    }
    write_arguments(manual, id, false);
}

static void write_commands(const struct manual *manual)
{
    for (enum command_id first = 0; first < COMMAND_COUNT; first++)
        for (enum command_id id = first; name_is_first(first) && id < COMMAND_COUNT;
             id = name_next(id))
            write_command(manual, id);
}

/* An entry for each noun: its verbs, or if it has one command, what that does. */
static void write_nouns(const struct manual *manual)
{
    manual->markup->list(manual->out);
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        if (!name_is_first(id))
            continue;
        char noun[NOUN_BYTES], verbs[VERBS_BYTES];
        bool has_verbs = name_next(id) < COMMAND_COUNT;
        struct flag_help entry = {0};
        snprintf(entry.typed, sizeof entry.typed, "%s",
                 has_verbs ? name_noun(id, noun) : commands[id]->name);
        snprintf(entry.meaning, sizeof entry.meaning, "%s",
                 has_verbs ? name_verbs(id, verbs) : commands[id]->summary);
        manual->markup->entry(manual->out, &entry);
    }
}

static void write_global_flags(const struct manual *manual)
{
    struct request defaults = request_of(COMMAND_COUNT, NULL);
    write_fields(manual, global_flags, &defaults, false);
}

static void write_actor_traits(const struct manual *manual)
{
    write_arguments(manual, COMMAND_ACTOR_SET, true);
}

static void write_client_traits(const struct manual *manual)
{
    write_arguments(manual, COMMAND_CLIENT_SET, true);
}

static void write_outcomes(const struct manual *manual)
{
    manual->markup->list(manual->out);
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        struct flag_help entry = {0};
        snprintf(entry.typed, sizeof entry.typed, "%d", outcome);
        snprintf(entry.meaning, sizeof entry.meaning, "%s", outcome_meanings[outcome]);
        manual->markup->entry(manual->out, &entry);
    }
}

static void write_settings(const struct manual *manual)
{
    struct settings defaults = settings_defaults();
    write_fields(manual, setting_fields, &defaults, false);
}

bool parts_write(const struct manual *manual, const char *name, struct throng_error *error)
{
    static const struct {
        const char *name;
        void (*write)(const struct manual *manual);
    } parts[] = {
        {"commands", write_commands},           {"nouns", write_nouns},
        {"global_flags", write_global_flags},   {"actor_traits", write_actor_traits},
        {"client_traits", write_client_traits}, {"exit_statuses", write_outcomes},
        {"settings", write_settings},
    };
    struct guess guess = {.word = name};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strcmp(name, parts[i].name) == 0) {
            parts[i].write(manual);
            return true;
        }
        guess_offer(&guess, parts[i].name);
    }
    return guess_fail(&guess, "part", error);
}
