/* The ferry's thread, and what libnats's threads call. */
#include <sys/eventfd.h>

#include "control/cluster/nats/dial.h"
#include "control/cluster/nats/ferry_shared.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum {
    PAUSE_MS = 250, /* after a connection's end, and after each round of the servers */
};

/* On libnats's threads ------------------------------------------------------------------------ */

static void on_message(natsConnection *nats, natsSubscription *subscription, natsMsg *message,
                       void *context)
{
    (void)nats, (void)subscription;
    struct ferry *ferry = context;
    size_t size = (size_t)natsMsg_GetDataLength(message);
    pthread_mutex_lock(&ferry->lock);
    bool is_first = !ferry->in.size;
    uint8_t *at = ferry->in.size < FERRY_IN_BYTES ? buffer_reserve(&ferry->in, 4 + size) : NULL;
    if (at)
        buffer_advance(&ferry->in,
                       put_bytes(put_u32(at, (uint32_t)size), natsMsg_GetData(message), size));
    ferry->status.nats_messages_in++;
    ferry->status.nats_bytes_in += size;
    ferry->status.nats_dropped_in += !at;
    pthread_mutex_unlock(&ferry->lock);
    if (is_first)
        eventfd_write(ferry->bell, 1);
    natsMsg_Destroy(message);
}

/* Once for the connection, and once for each subscription, which ends only with it. */
static void on_ended(void *context)
{
    struct ferry *ferry = context;
    pthread_mutex_lock(&ferry->lock);
    ferry->ends++;
    pthread_mutex_unlock(&ferry->lock);
    pthread_cond_signal(&ferry->wake);
}

static void on_closed(natsConnection *nats, void *context)
{
    (void)nats;
    on_ended(context);
}

/* A subject that is not permitted leaves the connection open. Only the first is told. */
static void on_trouble(natsConnection *nats, natsSubscription *subscription, natsStatus status,
                       void *context)
{
    (void)subscription;
    struct ferry *ferry = context;
    const char *text = NULL;
    if (natsConnection_GetLastError(nats, &text) != status)
        text = NULL;
    pthread_mutex_lock(&ferry->lock);
    if (ferry->status.max_payload && !ferry->status.trouble.status) {
        dial_explain(status, text, &ferry->status.trouble);
        error_prefix(&ferry->status.trouble, "NATS at %s objects", ferry->status.url);
    }
    pthread_mutex_unlock(&ferry->lock);
}

/* One connection ------------------------------------------------------------------------------ */

struct subscriptions {
    natsSubscription *items[FERRY_SUBJECTS];
    uint32_t count; /* of those whose end will be told */
};

static natsStatus subscribe(struct ferry *ferry, natsConnection *nats, struct subscriptions *all)
{
    for (; all->count < ferry->subject_count; all->count++) {
        natsSubscription **item = &all->items[all->count];
        natsStatus status =
            natsConnection_Subscribe(item, nats, ferry->subjects[all->count], on_message, ferry)
                ?: natsSubscription_SetOnCompleteCB(*item, on_ended, ferry);
        if (status != NATS_OK)
            return status;
    }
    return NATS_OK;
}

/*
 * It waits until libnats's threads have let go. The reader uses a subscription without a reference,
 * and what is delivered while the library closes is leaked.
 */
static void hang_up(struct ferry *ferry, natsConnection *nats, struct subscriptions *all)
{
    natsConnection_Close(nats);
    pthread_mutex_lock(&ferry->lock);
    while (ferry->ends < 1 + all->count)
        pthread_cond_wait(&ferry->wake, &ferry->lock);
    ferry->ends = 0;
    pthread_mutex_unlock(&ferry->lock);
    for (uint32_t i = 0; i < FERRY_SUBJECTS; i++)
        natsSubscription_Destroy(all->items[i]);
    natsConnection_Destroy(nats);
}

#ifdef __SANITIZE_ADDRESS__
/* libnats 3.4's parser leaks the part that it has of a message when the connection is lost. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:natsBuf_Create";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static natsStatus write_one(struct ferry *ferry, natsConnection *nats, const char *subject,
                            const uint8_t *data, uint32_t size)
{
    ferry->steps++;
    natsStatus status = natsConnection_Publish(nats, subject, data, (int)size);
    ferry->steps++;
    return status;
}

/* After a write that failed the stream may lack part of a message, so no other follows it. */
static natsStatus write_batch(struct ferry *ferry, natsConnection *nats, const struct buffer *batch,
                              struct nats_status *counts)
{
    natsStatus status = nats ? NATS_OK : NATS_CONNECTION_CLOSED;
    for (struct reader in = reader_of(batch->data, batch->size); reader_left(&in);) {
        const char *subject = (const char *)read_span(&in, strlen((const char *)in.at) + 1);
        uint32_t size = read_u32(&in);
        const uint8_t *data = read_span(&in, size);
        if (status == NATS_OK)
            status = write_one(ferry, nats, subject, data, size);
        counts->nats_messages_out += status == NATS_OK;
        counts->nats_bytes_out += status == NATS_OK ? size : 0;
        counts->nats_dropped_out += status != NATS_OK;
    }
    return status;
}

/* Call it with the lock, which it lets go of meanwhile. */
static natsStatus write_waiting(struct ferry *ferry, natsConnection *nats, struct buffer *batch)
{
    struct nats_status counts = {0};
    batch->size = 0;
    swap_buffers(&ferry->out, batch);
    pthread_mutex_unlock(&ferry->lock);
    natsStatus status = batch->size ? write_batch(ferry, nats, batch, &counts) : NATS_OK;
    pthread_mutex_lock(&ferry->lock);
#define X(name, meaning) ferry->status.name += counts.name;
    NATS_COUNTERS(X)
#undef X
    return status;
}

/* Returns why the connection is lost, or NATS_OK if the ferry stops. */
static natsStatus carry(struct ferry *ferry, natsConnection *nats, natsStatus status)
{
    struct buffer batch = {0};
    pthread_mutex_lock(&ferry->lock);
    while (status == NATS_OK && (!ferry->stops || ferry->out.size)) {
        if (ferry->ends)
            status = NATS_CONNECTION_CLOSED;
        else if (ferry->out.size)
            status = write_waiting(ferry, nats, &batch);
        else
            pthread_cond_wait(&ferry->wake, &ferry->lock);
    }
    ferry->status.max_payload = 0;
    write_waiting(ferry, NULL, &batch);
    pthread_mutex_unlock(&ferry->lock);
    buffer_free(&batch);
    return status;
}

static void open_bus(struct ferry *ferry, natsConnection *nats, const char *url)
{
    size_t max_payload = (size_t)natsConnection_GetMaxPayload(nats);
    pthread_mutex_lock(&ferry->lock);
    struct nats_status *status = &ferry->status;
    status->max_payload = max_payload;
    status->trouble = (struct throng_error){0};
    status->nats_connects++;
    memcpy(status->url, url, NATS_URL_BYTES);
    pthread_mutex_unlock(&ferry->lock);
}

static void set_trouble(struct ferry *ferry, const struct throng_error *trouble)
{
    pthread_mutex_lock(&ferry->lock);
    ferry->status.trouble = *trouble;
    pthread_mutex_unlock(&ferry->lock);
}

static void serve(struct ferry *ferry, natsConnection *nats, const char *url)
{
    struct subscriptions subscriptions = {0};
    open_bus(ferry, nats, url);
    natsStatus status = carry(ferry, nats, subscribe(ferry, nats, &subscriptions));
    if (status == NATS_OK) {
        /* libnats closes with a reset, which discards what the server has not read. */
        natsConnection_FlushTimeout(nats, FAREWELL_MS);
    } else {
        const char *text = NULL;
        struct throng_error trouble;
        natsStatus cause = natsConnection_GetLastError(nats, &text);
        dial_explain(status == NATS_CONNECTION_CLOSED && cause ? cause : status, text, &trouble);
        error_prefix(&trouble, "lost NATS at %s", url);
        set_trouble(ferry, &trouble);
    }
    hang_up(ferry, nats, &subscriptions);
}

/* Rounds -------------------------------------------------------------------------------------- */

static bool begin_dial(struct ferry *ferry, const struct nats_server *server)
{
    pthread_mutex_lock(&ferry->lock);
    bool may = !ferry->stops;
    ferry->port = server->port;
    pthread_mutex_unlock(&ferry->lock);
    return may;
}

/*
 * One text has every server's failure, so that it stays the same from round to round. Returns where
 * the next begins: a server that was lost comes last, since it may be frozen.
 */
static uint32_t make_round(struct ferry *ferry, uint32_t first)
{
    struct dial_hooks hooks = {on_closed, on_trouble, ferry};
    struct throng_error all = {.message = "cannot connect to NATS"}, error;
    for (uint32_t i = first; i < first + ferry->server_count; i++) {
        const struct nats_server *server = &ferry->servers[i % ferry->server_count];
        if (!begin_dial(ferry, server))
            break;
        ferry->steps++;
        natsConnection *nats = dial(&ferry->access, server, ferry->name, &hooks, &error);
        ferry->steps++;
        if (nats) {
            serve(ferry, nats, server->url);
            return (i + 1) % ferry->server_count;
        }
        struct throng_error earlier = all;
        error_set(&all, THRONG_IO, "%s%s at %s: %s", earlier.message, earlier.status ? "; nor" : "",
                  server->url, error.message);
    }
    set_trouble(ferry, &all);
    return first;
}

/* False if the ferry stops. */
static bool rest(struct ferry *ferry)
{
    struct timespec deadline = time_after(PAUSE_MS);
    pthread_mutex_lock(&ferry->lock);
    while (!ferry->stops &&
           pthread_cond_clockwait(&ferry->wake, &ferry->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool goes_on = !ferry->stops;
    pthread_mutex_unlock(&ferry->lock);
    return goes_on;
}

void *ferry_make_rounds(void *context)
{
    pthread_setname_np(pthread_self(), "throng-nats"); /* libnats's threads inherit it */
    uint32_t first = 0;
    do
        first = make_round(context, first);
    while (rest(context));
    nats_CloseAndWait(0);
    return NULL;
}
