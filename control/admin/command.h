/*
 * The one table of commands. throngctl parses its command line and writes its help by it, and the
 * daemon reads requests by it, so both refuse the same things in the same words.
 */
#pragma once

#include <jansson.h>

#include "control/admin/field.h"

enum command_id {
    COMMAND_STATUS,
    COMMAND_ACTOR_SPAWN,
    COMMAND_ACTOR_SET,
    COMMAND_ACTOR_CALL,
    COMMAND_ACTOR_HIDE,
    COMMAND_ACTOR_UNHIDE,
    COMMAND_ACTOR_DESTROY,
    COMMAND_ACTOR_TEAR_OFF,
    COMMAND_LEVEL_ADD,
    COMMAND_LEVEL_REMOVE,
    COMMAND_CLIENT_SET,
    COMMAND_CLIENT_VIEW,
    COMMAND_CLIENT_WHY,
    COMMAND_CLIENT_ADMIT,
    COMMAND_CLIENT_REFUSE,
    COMMAND_CLIENT_KICK,
    COMMAND_TOKEN_CREATE,
    COMMAND_KEY_RELOAD,
    COMMAND_WATCH,
    COMMAND_COUNT,
};

enum {
    MAX_ARGUMENTS = TRAIT_COUNT + 16 /* of one command, with the end of its table */
};

struct request;

struct command {
    const char *name; /* a verb, or a noun and a verb */
    const char *summary;
    /* Those with FIELD_NO_FLAG come in order. Those with FIELD_NO_KEY stay in throngctl. */
    const struct field *own_arguments;
    const struct trait *traits; /* each is a flag too */
    unsigned trait_count;
    bool takes_properties;  /* NAME=VALUE words */
    const char *attachment; /* the key of an object that throngctl makes from files, or NULL */
    /* Optional: see request_check(). */
    bool (*check)(const struct request *request, struct throng_error *error);
};

extern const struct command commands[COMMAND_COUNT];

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
};

/* COMMAND_COUNT if there is none of that name, and the error then names the nearest. */
enum command_id command_find(const char *name, struct throng_error *error);

/* The command's own, then its traits, then those that every command takes. Returns `fields`. */
const struct field *command_arguments(enum command_id id, struct field fields[MAX_ARGUMENTS]);

/* A request with every argument at its default. */
struct request request_of(enum command_id id, json_t *given);

bool request_has(const struct request *request, const char *name);
bool request_has_trait(const struct request *request, unsigned trait);

/* Whether it gives a value, in any way, or removes an item. */
bool request_has_values(const struct request *request);

/* Fails if it gives an owner, or a trait that a subobject takes from its actor. */
bool request_suits_subobject(const struct request *request, struct throng_error *error);

/* Whether the arguments that were given go together. */
bool request_check(const struct request *request, struct throng_error *error);
