/* Carrying out admin requests. No I/O: a line goes in, and JSON comes out. */
#pragma once

#include "control/admin/appliance.h"
#include "control/admin/command.h"

/* What is kept of a request while its answer is put off. All zero is a new one. */
struct errand {
    uint64_t began_us; /* when it was first asked */
    uint64_t note;     /* the command's own */
    void *state;       /* likewise; errand_end() calls free() */
};

void errand_end(struct errand *errand);

/*
 * The answer to any bytes at all, for the caller to json_decref(). A refusal changes nothing,
 * unless it says that something is still on its way.
 * NULL means not yet: ask again in a few milliseconds, with the same line and errand.
 */
json_t *admin_answer(struct appliance *appliance, const char *line, size_t size,
                     struct errand *errand);

/*
 * Each command's work. It returns the result, ANSWER_LATER, or NULL. Frames wait meanwhile, so it
 * must take well under a millisecond, and whatever puts off must give up within 5 s.
 */
typedef json_t *answer_function(struct appliance *appliance, const struct request *request,
                                struct throng_error *error);

#define ANSWER_LATER json_null()

#define X(NAME, name) answer_function answer_##name;
COMMANDS(X, COMMAND_SKIPPED, X)
#undef X

/* The world's look-ups with a message. What stands for a level is neither actor nor class here. */
const struct throng_class *answer_find_class(const void *world, const char *path,
                                             struct throng_error *error);
bool answer_find_actor(const struct world *world, uint64_t guid, struct actor_info *actor,
                       struct throng_error *error);

/* The origin finds a client on any appliance. The second is for what only a shard knows. */
bool answer_find_client(const struct appliance *appliance, uint64_t client_id,
                        struct throng_error *error);
bool answer_find_own_client(const struct appliance *appliance, uint64_t client_id,
                            struct throng_error *error);
