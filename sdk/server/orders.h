/*
 * What is not sent yet of the operations on clients: views, traits, hidings, admissions and kicks.
 * Each topic keeps only its last operation, encoded, in the roster's two stages.
 */
#pragma once

#include "protocol/base/map.h"
#include "sdk/server/roster.h"

enum {
    MAX_ORDERS = MAX_CLIENTS,
    MAX_ORDER_BYTES = 1 + 8 + 1 + 4 * 8, /* a view from a point */
};

enum topic_kind {
    TOPIC_VIEW,   /* `subject` is the viewer */
    TOPIC_TRAIT,  /* the trait */
    TOPIC_HIDING, /* the actor's handle */
    TOPIC_KICK,
    TOPIC_ADMISSION,
    TOPIC_KIND_COUNT,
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
    uint64_t key; /* in `by_topic` */
    struct order_text texts[STAGE_COUNT];
};

/* All zero is an empty set. */
struct orders {
    struct order *items;
    uint32_t count, capacity;
    struct map by_topic;
    uint64_t next_sequence;
};

/* Replaces the topic's draft with an encoded operation. */
bool orders_put(struct orders *orders, struct topic topic, const uint8_t *text, size_t size,
                struct throng_error *error);

/* At least what orders_encode() would write after orders_hold(). */
size_t orders_bytes(const struct orders *orders);

/* Folds the drafts into what is held. Hidings go with the actors that have left the roster. */
void orders_hold(struct orders *orders, const struct roster *roster);

/* Writes the held operations and forgets them. Returns the end. */
uint8_t *orders_encode(struct orders *orders, uint8_t *at);

void orders_free(struct orders *orders);
