/* What the ferry's threads share. Only ferry.c and ferry_thread.c include it. */
#pragma once

#include <pthread.h>

#include "control/cluster/nats/ferry.h"
#include "protocol/base/buffer.h"

enum {
    FAREWELL_MS = 200,
    SUBJECT_BYTES = 256,
};

struct ferry {
    /* These stay as they are once the thread runs. */
    struct nats_access access;
    struct nats_server servers[MOST_NATS_SERVERS];
    char name[SUBJECT_BYTES], subjects[FERRY_SUBJECTS][SUBJECT_BYTES];
    uint32_t server_count, subject_count;
    int bell; /* an eventfd */

    pthread_mutex_t lock; /* of the following */
    pthread_cond_t wake;  /* for the ferry's thread */
    struct buffer out;    /* each: its subject with a NUL, u32 size, its bytes */
    struct buffer in;     /* each: u32 size, its bytes */
    struct nats_status status;
    uint16_t port; /* of the last dial */
    uint32_t ends; /* of the connection and its subscriptions, that libnats has told of */
    bool stops;

    /* The ferry's thread adds one before and after each call that may hang, so it is odd within. */
    _Atomic uint64_t steps;

    /* The control thread's. */
    pthread_t thread;
    bool is_running;
    struct buffer taken;
    struct reader unread;
    uint64_t seen_steps, cut_at_us;
};

static inline void swap_buffers(struct buffer *a, struct buffer *b)
{
    struct buffer spare = *a;
    *a = *b;
    *b = spare;
}

static inline struct timespec time_after(uint32_t ms)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long ns = time.tv_nsec + (long)ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

/* The ferry's thread. */
void *ferry_make_rounds(void *context);
