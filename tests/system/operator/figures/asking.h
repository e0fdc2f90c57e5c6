/* Admin requests to an appliance on a rig. Requests are JSON with ' for ", less the version. */
#pragma once

#include "control/admin/answer.h"
#include "tests/sim/rig/game.h"

extern struct rig *rig;
extern struct appliance appliance;

/* Called while an answer is put off, to let time pass. By default it runs the rig for 10 ms. */
extern void (*meanwhile)(void);

void asking_start(struct rig_options options);
void asking_stop(void);

/* The result, which must be no refusal. It lasts until asking_stop(). */
json_t *ask(const char *command, const char *arguments, uint64_t cursor);

/* The items of every page of a list. It counts those in `pages`, unless that is NULL. */
json_t *ask_all(const char *command, const char *arguments, uint32_t *pages);

/* A member that must be a number. */
double number_of(const json_t *object, const char *key);

/* The first of a list's objects whose `key` is this text, or NULL. */
json_t *item_named(json_t *list, const char *key, const char *text);
