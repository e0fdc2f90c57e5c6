#include "control/admin/page/courier.h"

#include <stdlib.h>

#include "control/admin/json.h"
#include "control/admin/page/call.h"
#include "control/admin/protocol.h"

static_assert(PLAIN_TOPICS + QUESTIONS_BY_ID <= ADMIN_OWN_CONNECTIONS, "each trip has a place");

/* One question, from when it is asked until a rest ends with nobody waiting. */
struct trip {
    struct courier *courier;
    const struct topic *topic; /* NULL: this place is free */
    uint64_t ids[TOPIC_IDS];
    struct pending_call *call; /* or NULL */
    struct event *rest;
    struct visit *riders, *latecomers; /* of this call, and of the next */
};

struct courier {
    struct event_base *base;
    const char *run_dir;
    struct trip trips[PLAIN_TOPICS + QUESTIONS_BY_ID];
};

/* All share the body's memory, which lasts until the slowest has taken it. */
static void reply_to_all(struct visit **visits, const struct wording *wording)
{
    while (*visits) {
        struct visit *visit = *visits;
        *visits = visit->next;
        struct evbuffer *body = wording->body ? evbuffer_new() : NULL;
        if (body && evbuffer_add_buffer_reference(body, wording->body) != 0) {
            evbuffer_free(body);
            body = NULL;
        }
        visit_reply(visit, wording->status, wording->type, body);
    }
}

static void on_done(void *context, json_t *result, const struct throng_error *error)
{
    struct trip *trip = context;
    trip->call = NULL;
    struct wording wording = trip->topic->word(result, error);
    reply_to_all(&trip->riders, &wording);
    if (error && error->status == THRONG_IO) /* it is silent now, so they need not wait too */
        reply_to_all(&trip->latecomers, &wording);
    if (wording.body)
        evbuffer_free(wording.body);
    event_add(trip->rest, &(struct timeval){.tv_usec = (long)trip->topic->rest_ms * US_PER_MS});
}

static void set_out(struct trip *trip)
{
    const struct topic *topic = trip->topic;
    struct call_order order = {
        .run_dir = trip->courier->run_dir,
        .command = topic->command,
        .list = topic->list,
        .arguments = json_object(),
        .patience_s = topic->patience_s,
        .done = on_done,
        .context = trip,
    };
    for (int i = 0; i < TOPIC_IDS && topic->id_names[i]; i++)
        json_object_set_new(order.arguments, topic->id_names[i], exact_uint(trip->ids[i]));
    trip->riders = trip->latecomers;
    trip->latecomers = NULL;
    struct throng_error error;
    trip->call = call_start(trip->courier->base, &order, &error);
    if (!trip->call)
        on_done(trip, NULL, &error);
}

static void on_rested(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct trip *trip = context;
    if (trip->latecomers)
        set_out(trip);
    else
        trip->topic = NULL;
}

/* The one that asks this already, or a free one, or NULL. */
static struct trip *find_trip(struct courier *courier, const struct topic *topic,
                              const uint64_t ids[TOPIC_IDS])
{
    bool by_id = topic->id_names[0];
    struct trip *trips = courier->trips + (by_id ? PLAIN_TOPICS : 0), *spare = NULL;
    for (int i = 0; i < (by_id ? QUESTIONS_BY_ID : PLAIN_TOPICS); i++) {
        if (trips[i].topic == topic && memcmp(trips[i].ids, ids, sizeof trips->ids) == 0)
            return &trips[i];
        if (!trips[i].topic)
            spare = &trips[i];
    }
    return spare;
}

void courier_ask(struct courier *courier, const struct topic *topic, struct visit *visit)
{
    uint64_t ids[TOPIC_IDS] = {0};
    for (int i = 0; i < TOPIC_IDS && topic->id_names[i]; i++) {
        struct throng_error error = {.message = "it is missing from the query"};
        const char *text = evhttp_find_header(&visit->query, topic->id_names[i]);
        if (!text || !word_to_uint(text, &ids[i], &error)) {
            visit_refuse(visit, HTTP_BADREQUEST, "%s: %s", topic->id_names[i], error.message);
            return;
        }
    }
    struct trip *trip = find_trip(courier, topic, ids);
    if (!trip) {
        visit_refuse(visit, HTTP_TOO_MANY, "at most %d clients and actors are asked about at once",
                     QUESTIONS_BY_ID);
        return;
    }
    visit->next = trip->latecomers;
    trip->latecomers = visit;
    if (!trip->topic) {
        trip->topic = topic;
        memcpy(trip->ids, ids, sizeof ids);
        set_out(trip);
    }
}

struct courier *courier_create(struct event_base *base, const char *run_dir)
{
    struct courier *courier = calloc(1, sizeof *courier);
    if (!courier)
        return NULL;
    *courier = (struct courier){.base = base, .run_dir = run_dir};
    for (size_t i = 0; i < COUNT_OF(courier->trips); i++) {
        struct trip *trip = &courier->trips[i];
        *trip = (struct trip){courier, .rest = evtimer_new(base, on_rested, trip)};
        if (!trip->rest) {
            courier_destroy(courier);
            return NULL;
        }
    }
    return courier;
}

void courier_destroy(struct courier *courier)
{
    for (size_t i = 0; courier && i < COUNT_OF(courier->trips) && courier->trips[i].rest; i++) {
        call_cancel(courier->trips[i].call);
        event_free(courier->trips[i].rest);
    }
    free(courier);
}
