/*
 * The one table of commands. throngctl parses its command line and writes its help by it, and the
 * daemon reads requests by it, so both refuse the same things in the same words.
 */
#pragma once

#include <jansson.h>

#include "control/admin/commands/actors.h"
#include "control/admin/commands/clients.h"
#include "control/admin/commands/figures.h"
#include "control/admin/commands/ports.h"
#include "control/admin/commands/recording.h"
#include "control/admin/commands/schema.h"
#include "control/admin/commands/terminal.h"
#include "control/admin/commands/upkeep.h"
#include "control/admin/field.h"

/*
 * Each is (NAME, name), and has its row in `command_name`. The daemon answers one of DAEMON with
 * answer_name(), throngctl runs one of LOCAL with run_name(), and one of BOTH has both.
 */
#define COMMANDS(DAEMON, LOCAL, BOTH)       \
    FIGURE_COMMANDS(DAEMON, LOCAL, BOTH)    \
    CLIENT_COMMANDS(DAEMON, LOCAL, BOTH)    \
    ACTOR_COMMANDS(DAEMON, LOCAL, BOTH)     \
    PORT_COMMANDS(DAEMON, LOCAL, BOTH)      \
    RECORDING_COMMANDS(DAEMON, LOCAL, BOTH) \
    UPKEEP_COMMANDS(DAEMON, LOCAL, BOTH)    \
    SCHEMA_COMMANDS(DAEMON, LOCAL, BOTH)    \
    TERMINAL_COMMANDS(DAEMON, LOCAL, BOTH)
#define COMMAND_SKIPPED(NAME, name)

enum command_id {
#define X(NAME, name) COMMAND_##NAME,
    COMMANDS(X, X, X)
#undef X
    COMMAND_COUNT,
};

enum {
    MAX_ARGUMENTS = TRAIT_COUNT + 16 /* of one command, with the end of its table */
};

struct request;

struct command {
    const char *name; /* a verb, or a noun and a verb */
    const char *summary;
    const char *details; /* optional: whole sentences, for its own help and the manual */
    const char *example; /* optional: the words after its name */
    /* Those with FIELD_NO_FLAG come in order. Those with FIELD_NO_KEY stay in throngctl. */
    const struct field *own_arguments;
    const struct trait *traits; /* each is a flag too */
    unsigned trait_count;
    bool edits;             /* it changes the world, so an edge refuses it */
    bool takes_properties;  /* NAME=VALUE words */
    const char *attachment; /* the key of an object that throngctl makes from files, or NULL */
    /* Optional: see request_check(). */
    bool (*check)(const struct request *request, struct throng_error *error);

    /*
     * If its result is a page of a list of objects: the key of that list. The result's "next" is
     * then the "cursor" of the following page, and the last has none. A page may be empty.
     */
    const char *list;
    const char *columns; /* the keys of a table for people, between spaces; NULL for all */
    bool streams;        /* there is no last page, and each item is a line as it comes */
};

#define X(NAME, name) extern const struct command command_##name;
COMMANDS(X, X, X)
#undef X

extern const struct command *const commands[COMMAND_COUNT];

/* A command with its arguments. */
struct request {
    enum command_id id;
    json_t *given; /* borrowed: each argument's text by name, and an object of "properties" */

    const char *class_path, *rpc_name, *level_name, *reason;
    uint64_t guid, client_id, owner, outer;
    double at[3], yaw_degrees;
    uint32_t space, viewer, expire_s, timeout_s;
    uint64_t traits[TRAIT_COUNT]; /* by the command's table; see request_has_trait() */
    bool force, sleep;

    const char *token_path, *level_path;
    double wait_s;
    bool manual_ready, json, help;

    uint64_t cursor;       /* 0 for the first page */
    struct errand *errand; /* in the daemon: see answer.h */
    struct client_arguments client;
    struct figure_arguments figure;
    struct port_arguments port;
    struct recording_arguments recording;
    struct schema_arguments schema;
    struct terminal_arguments terminal;
    struct upkeep_arguments upkeep;
};

/* COMMAND_COUNT if there is none of that name, and the error then names the nearest. */
enum command_id command_find(const char *name, struct throng_error *error);

/* The command's own, and then its traits. Returns `fields`. */
const struct field *command_arguments(enum command_id id, struct field fields[MAX_ARGUMENTS]);

/* A request with every argument at its default. */
struct request request_of(enum command_id id, json_t *given);

bool request_has(const struct request *request, const char *name);
bool request_has_trait(const struct request *request, unsigned trait);
bool request_has_any_trait(const struct request *request);

/* Whether it gives a value, in any way, or removes an item. */
bool request_has_values(const struct request *request);

/* Fails if it gives an owner, or a trait that a subobject takes from its actor. */
bool request_suits_subobject(const struct request *request, struct throng_error *error);

/* Whether the arguments that were given go together. */
bool request_check(const struct request *request, struct throng_error *error);
