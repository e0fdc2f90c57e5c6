/*
 * The operations on clients: views, traits, hidings, admissions and kicks. Each topic keeps only
 * its last operation, encoded, in the roster's two stages.
 *
 * Once sent, a view, a trait or a hiding *stands*, so that it can be read and stated again. It is
 * forgotten when it is back at its default, and soon after its actor is gone.
 */
#pragma once

#include <throng/server.h>

#include "protocol/base/map.h"
#include "sdk/server/state/roster.h"

enum {
    MAX_ORDERS = MAX_CLIENTS, /* that wait to be sent */
    MAX_STANDING_ORDERS = 4 * MAX_ORDERS,
    MAX_ORDER_BYTES = 1 + 8 + 1 + 4 * 8, /* a view from a point */
};

enum topic_kind {
    TOPIC_VIEW = THRONG_SETTING_VIEW,          /* `subject` is the viewer */
    TOPIC_TRAIT = THRONG_SETTING_CLIENT_TRAIT, /* the trait */
    TOPIC_HIDING = THRONG_SETTING_HIDING,      /* the actor's handle */
    TOPIC_KICK,
    TOPIC_ADMISSION, /* it stands as the client's space */
    TOPIC_NONE,      /* of a free order */
};

struct topic {
    enum topic_kind kind;
    uint64_t client_id, subject;
};

struct order_text {
    uint64_t sequence;
    uint8_t size; /* 0: none */
    uint8_t bytes[MAX_ORDER_BYTES];
};

struct order {
    struct topic topic;
    uint32_t next;    /* with the same key, or else free; or MAP_NONE */
    bool is_waiting;  /* it has a draft, or is unsent */
    bool is_unsent;   /* what is held */
    uint64_t sent_in; /* the commit, as `commits` counts them */
    struct order_text texts[STAGE_COUNT];
};

struct waiting_order {
    uint64_t sequence; /* only for sorting */
    uint32_t index;
};

/* All zero is an empty set. */
struct orders {
    struct order *items;
    uint32_t count, end, capacity;
    uint32_t first_free; /* if `count` is below `end` */
    struct map by_topic;
    struct waiting_order *waiting;
    uint32_t waiting_count, waiting_capacity;
    uint32_t next_to_sweep;
    uint64_t next_sequence;
    uint64_t commits; /* that were encoded */
};

/* The table: order_table.c --------------------------------------------------------------------- */

/* These are NULL when there is none, or it cannot be added. Adding moves the orders. */
struct order *orders_find(const struct orders *orders, struct topic topic);
struct order *orders_find_or_add(struct orders *orders, struct topic topic,
                                 struct throng_error *error);
void orders_remove(struct orders *orders, struct order *order);
void orders_free(struct orders *orders);

/* Their life: orders.c ------------------------------------------------------------------------- */

/* Replaces the topic's draft with an encoded operation. */
bool orders_put(struct orders *orders, struct topic topic, const uint8_t *text, size_t size,
                struct throng_error *error);

/* Makes an operation stand as if it had been sent, unless another is held. */
bool orders_adopt(struct orders *orders, struct topic topic, const uint8_t *text, size_t size,
                  struct throng_error *error);

/* Has one that stands sent again, with the next commit. */
bool orders_repeat(struct orders *orders, const struct order *order, struct throng_error *error);

/* Forgets one that another simulation has set, unless a commit not yet answered sets it again. */
void orders_overrule(struct orders *orders, struct topic topic, uint32_t unanswered_commits);

/* Does at once for all what commits do by and by. */
void orders_forget_moot(struct orders *orders, const struct roster *roster);

/* What was last said of a view, a trait or a hiding. False if that is its default. */
bool orders_read(const struct orders *orders, const struct order *order,
                 struct throng_setting *setting);

/* At least what orders_encode() would write after orders_hold(). */
size_t orders_bytes(const struct orders *orders);

/* Folds the drafts into what is held. Hidings go with the actors that have left the roster. */
void orders_hold(struct orders *orders, const struct roster *roster);

/* Writes the held operations that are unsent. Returns the end. */
uint8_t *orders_encode(struct orders *orders, const struct roster *roster, uint8_t *at);

/* Appends those that stand. False when out of memory. */
bool orders_state(const struct orders *orders, struct buffer *out);
