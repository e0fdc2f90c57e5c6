/* The control thread's side. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "control/cluster/nats/dial.h"
#include "control/cluster/nats/ferry_shared.h"

enum {
    CUT_US = (DIAL_PATIENCE_MS + 100) * US_PER_MS,
    LAST_WAIT_MS = 3000,
};

struct ferry *ferry_create(const struct nats_access *access, const char *name,
                           struct throng_error *error)
{
    struct ferry *ferry = calloc(1, sizeof *ferry);
    int bell = ferry ? eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC) : -1;
    if (bell < 0) {
        error_set(error, THRONG_IO, "cannot prepare for NATS: %s", strerror(errno));
        free(ferry);
        return NULL;
    }
    ferry->access = *access;
    ferry->server_count = nats_read_urls(access->urls, ferry->servers, NULL);
    assert(ferry->server_count);
    snprintf(ferry->name, sizeof ferry->name, "%s", name);
    ferry->bell = bell;
    pthread_mutex_init(&ferry->lock, NULL);
    pthread_cond_init(&ferry->wake, NULL);
    return ferry;
}

void ferry_subscribe(struct ferry *ferry, const char *subject)
{
    assert(ferry->subject_count < FERRY_SUBJECTS && strlen(subject) < SUBJECT_BYTES);
    snprintf(ferry->subjects[ferry->subject_count++], SUBJECT_BYTES, "%s", subject);
}

bool ferry_start(struct ferry *ferry, struct throng_error *error)
{
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int cause = pthread_create(&ferry->thread, NULL, ferry_make_rounds, ferry);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    ferry->is_running = !cause;
    return !cause || FAIL(error, THRONG_IO, "cannot start a thread for NATS: %s", strerror(cause));
}

/* Messages ------------------------------------------------------------------------------------ */

static void publish(void *context, const char *subject, const uint8_t *data, size_t size)
{
    struct ferry *ferry = context;
    size_t subject_size = strlen(subject) + 1;
    pthread_mutex_lock(&ferry->lock);
    bool fits = size <= ferry->status.max_payload && ferry->out.size < FERRY_OUT_BYTES;
    uint8_t *at = fits ? buffer_reserve(&ferry->out, subject_size + 4 + size) : NULL;
    if (at) {
        at = put_u32(put_bytes(at, subject, subject_size), (uint32_t)size);
        buffer_advance(&ferry->out, put_bytes(at, data, size));
    }
    ferry->status.nats_dropped_out += !at;
    pthread_mutex_unlock(&ferry->lock);
    if (at)
        pthread_cond_signal(&ferry->wake);
}

static size_t most_bytes(void *context)
{
    struct ferry *ferry = context;
    pthread_mutex_lock(&ferry->lock);
    size_t most = ferry->status.max_payload;
    pthread_mutex_unlock(&ferry->lock);
    return most;
}

struct bus ferry_bus(struct ferry *ferry)
{
    return (struct bus){.publish = publish, .most_bytes = most_bytes, .context = ferry};
}

int ferry_descriptor(const struct ferry *ferry)
{
    return ferry->bell;
}

static bool take_waiting(struct ferry *ferry)
{
    ferry->taken.size = 0;
    pthread_mutex_lock(&ferry->lock);
    swap_buffers(&ferry->in, &ferry->taken);
    pthread_mutex_unlock(&ferry->lock);
    if (ferry->taken.size)
        ferry->unread = reader_of(ferry->taken.data, ferry->taken.size);
    return ferry->taken.size;
}

/* One may have come just before the bell was silenced. */
static bool silence_bell(struct ferry *ferry)
{
    eventfd_read(ferry->bell, &(eventfd_t){0});
    if (!take_waiting(ferry))
        return true;
    eventfd_write(ferry->bell, 1);
    return false;
}

bool ferry_receive(struct ferry *ferry, struct reader *message)
{
    if (!reader_left(&ferry->unread) && !take_waiting(ferry) && silence_bell(ferry))
        return false;
    size_t size = read_u32(&ferry->unread);
    *message = reader_of(read_span(&ferry->unread, size), size);
    return true;
}

/* Upkeep -------------------------------------------------------------------------------------- */

void ferry_tend(struct ferry *ferry, uint64_t now_us, struct nats_status *status)
{
    pthread_mutex_lock(&ferry->lock);
    *status = ferry->status;
    uint16_t port = ferry->port;
    pthread_mutex_unlock(&ferry->lock);

    uint64_t steps = ferry->steps;
    bool is_same_call = steps % 2 && steps == ferry->seen_steps;
    ferry->seen_steps = steps;
    if (is_same_call && now_us < ferry->cut_at_us)
        return;
    ferry->cut_at_us = now_us + CUT_US;
    if (is_same_call)
        dial_cut(port);
}

static bool ends_within(struct ferry *ferry, uint32_t ms)
{
    struct timespec deadline = time_after(ms);
    return pthread_clockjoin_np(ferry->thread, NULL, CLOCK_MONOTONIC, &deadline) == 0;
}

static bool stop(struct ferry *ferry)
{
    pthread_mutex_lock(&ferry->lock);
    ferry->stops = true;
    uint16_t port = ferry->port;
    pthread_mutex_unlock(&ferry->lock);
    pthread_cond_signal(&ferry->wake);
    for (uint32_t waited_ms = 0; waited_ms < LAST_WAIT_MS; waited_ms += FAREWELL_MS) {
        if (ends_within(ferry, FAREWELL_MS))
            return true;
        dial_cut(port);
    }
    return false;
}

void ferry_destroy(struct ferry *ferry)
{
    /* One that waits for a name server cannot be ended, and keeps its memory until the exit. */
    if (ferry->is_running && !stop(ferry)) {
        pthread_detach(ferry->thread);
        return;
    }
    buffer_free(&ferry->out);
    buffer_free(&ferry->in);
    buffer_free(&ferry->taken);
    pthread_cond_destroy(&ferry->wake);
    pthread_mutex_destroy(&ferry->lock);
    close(ferry->bell);
    free(ferry);
}
