/* Carrying out admin requests. No I/O: a line goes in, and JSON comes out. */
#pragma once

#include "control/admin/appliance.h"
#include "control/admin/command.h"

/* The answer to any bytes at all, for the caller to json_decref(). A refusal changes nothing. */
json_t *admin_answer(struct appliance *appliance, const char *line, size_t size);

/* Each command's work. It returns the result, or NULL. */
typedef json_t *answer_function(struct appliance *appliance, const struct request *request,
                                struct throng_error *error);

answer_function answer_status;
answer_function answer_actor_spawn, answer_actor_set, answer_actor_hide, answer_actor_destroy;
answer_function answer_actor_call;
answer_function answer_client_set, answer_client_view, answer_client_why, answer_client_kick;
answer_function answer_client_admit, answer_client_refuse;
answer_function answer_level_add, answer_level_remove;
answer_function answer_token_create, answer_key_reload;

/* The world's look-ups with a message. What stands for a level is neither actor nor class here. */
const struct throng_class *answer_find_class(const void *world, const char *path,
                                             struct throng_error *error);
bool answer_find_client(const struct world *world, uint64_t client_id, struct throng_error *error);
bool answer_find_actor(const struct world *world, uint64_t guid, struct actor_info *actor,
                       struct throng_error *error);
