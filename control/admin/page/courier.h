/*
 * Takes visits' questions to the control thread. Those who ask the same share one call, and calls
 * are spaced, so control's work is bounded however many ask. No visit gets an answer that is older
 * than its request.
 */
#pragma once

#include "control/admin/page/visit.h"

struct wording {
    int status;
    const char *type;
    struct evbuffer *body; /* NULL: out of memory */
};

enum {
    TOPIC_IDS = 2
};

/* A command that a route stands for. */
struct topic {
    const char *command, *list;      /* as in call.h */
    const char *id_names[TOPIC_IDS]; /* its arguments, which the query gives */
    int patience_s;
    int rest_ms; /* between calls */
    /* Takes `result`, or gets NULL and `error`. */
    struct wording (*word)(json_t *result, const struct throng_error *error);
};

enum {
    PLAIN_TOPICS = 6,    /* the most kinds without an id. Each always has a place. */
    QUESTIONS_BY_ID = 8, /* under way at once; with those, within ADMIN_OWN_CONNECTIONS */
};

/* NULL when out of memory. `run_dir` is borrowed. */
struct courier *courier_create(struct event_base *base, const char *run_dir);
void courier_destroy(struct courier *courier);

void courier_ask(struct courier *courier, const struct topic *topic, struct visit *visit);
