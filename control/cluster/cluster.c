#include "control/cluster/cluster.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "control/cluster/parts.h"
#include "control/world/controls.h"
#include "control/world/heap.h"

enum {
    DRAINED_IN_POLL = 64
};

void edge_subject(const struct cluster *cluster, const char *name, char subject[SUBJECT_BYTES])
{
    snprintf(subject, SUBJECT_BYTES, "throng.%s.edge.%s", cluster->cluster_name, name);
}

static void take_names(struct cluster *cluster)
{
    struct cluster_config *config = &cluster->config;
    assert(strlen(config->cluster_name) <= MAX_NAME_BYTES &&
           strlen(config->name) <= MAX_NAME_BYTES);
    snprintf(cluster->cluster_name, sizeof cluster->cluster_name, "%s", config->cluster_name);
    snprintf(cluster->name, sizeof cluster->name, "%s", config->name);
    snprintf(cluster->frames_subject, SUBJECT_BYTES, "throng.%s.frames", cluster->cluster_name);
    snprintf(cluster->origin_subject, SUBJECT_BYTES, "throng.%s.origin", cluster->cluster_name);
    char subject[SUBJECT_BYTES];
    edge_subject(cluster, cluster->name, subject);
    memcpy(cluster->own_subject, subject, sizeof subject);
    config->cluster_name = cluster->cluster_name;
    config->name = cluster->name;
}

struct cluster *cluster_create_with(const struct cluster_config *config,
                                    const struct office *frames, const struct office *clients)
{
    assert(config->role != ROLE_ALONE);
    struct cluster *cluster = must_have(calloc(1, sizeof *cluster));
    cluster->config = *config;
    take_names(cluster);
    cluster->intake = intake_of(config->realm);
    cluster->life = random_u64(&cluster->config.random) | 1;

    /* An office may split its copy of the configuration's generator: each finds another. */
    const struct office *offices[OFFICES] = {frames, clients};
    for (int i = 0; i < OFFICES; i++) {
        if (!offices[i])
            continue;
        cluster->offices[i] = *offices[i];
        cluster->contexts[i] = offices[i]->open(cluster);
        random_u64(&cluster->config.random);
    }
    return cluster;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    FOR_EACH_TERM (term, cluster) {
        term_flush(term);
        send_parting(cluster, term->subject, term->id, "it has stopped");
    }
    if (cluster->config.role == ROLE_ORIGIN)
        origin_resign(cluster);
    for (int i = OFFICES; i-- > 0;)
        if (cluster->offices[i].close)
            cluster->offices[i].close(cluster->contexts[i]);
    FOR_EACH_TERM (term, cluster)
        term_destroy(term);
    buffer_free(&cluster->bulletins.begun);
    free(cluster);
}

const char *cluster_subject_at(const struct cluster *cluster, uint32_t index)
{
    if (cluster->config.role == ROLE_ORIGIN)
        return index == 0 ? cluster->origin_subject : NULL;
    return index == 0 ? cluster->frames_subject : index == 1 ? cluster->own_subject : NULL;
}

/* Messages ------------------------------------------------------------------------------------ */

static size_t bus_limit(const struct cluster *cluster)
{
    return cluster->config.bus.most_bytes(cluster->config.bus.context);
}

size_t message_room(const struct cluster *cluster)
{
    size_t limit = bus_limit(cluster);
    return limit < LEAST_MESSAGE_BYTES ? 0 : min_u64(limit, MOST_MESSAGE_BYTES);
}

uint8_t *message_begin(struct cluster *cluster, enum message_kind kind)
{
    return put_u64(put_u8(put_u8(cluster->message, CLUSTER_VERSION), kind), cluster->life);
}

void message_send(struct cluster *cluster, const char *subject, const uint8_t *end)
{
    const struct bus *bus = &cluster->config.bus;
    size_t size = (size_t)(end - cluster->message);
    if (size <= message_room(cluster))
        bus->publish(bus->context, subject, cluster->message, size);
}

static void set_clock(struct cluster *cluster, struct instant now)
{
    if (!cluster->has_begun)
        cluster->born_us = cluster->now.us = now.us;
    cluster->has_begun = true;
    now.us = max_u64(now.us, cluster->now.us);
    if (now.us > cluster->now.us && message_room(cluster))
        cluster->awake_us += min_u64(now.us - cluster->now.us, FROZEN_US);
    cluster->now = now;
}

static bool hear(struct cluster *cluster, struct reader bytes)
{
    struct message message = {.size = reader_left(&bytes)};
    uint8_t version = read_u8(&bytes);
    message.kind = read_u8(&bytes);
    message.life = read_u64(&bytes);
    message.fields = bytes;
    if (bytes.failed || !message.life)
        return false;
    if (version != CLUSTER_VERSION) {
        if (!cluster->has_told_of_version)
            cluster_report(cluster, NEWS_TROUBLE,
                           "a message has version %d of the cluster's format, and this appliance "
                           "has %d: run the same release on each, or give them other cluster names",
                           version, CLUSTER_VERSION);
        cluster->has_told_of_version = true;
        return false;
    }
    if (cluster->is_out || message.life == cluster->life)
        return true;
    return cluster->config.role == ROLE_ORIGIN ? origin_hear(cluster, &message)
                                               : edge_hear(cluster, &message);
}

void cluster_receive(struct cluster *cluster, const uint8_t *data, size_t size, struct instant now)
{
    set_clock(cluster, now);
    cluster->counts.malformed += !size || !hear(cluster, reader_of(data, size));
}

/* Polling ------------------------------------------------------------------------------------- */

static void mind_limit(struct cluster *cluster)
{
    size_t limit = bus_limit(cluster);
    bool is_too_small = limit && limit < LEAST_MESSAGE_BYTES;
    if (is_too_small && !cluster->has_told_of_limit)
        cluster_report(cluster, NEWS_TROUBLE,
                       "the bus takes messages of %zu bytes, and a cluster needs %d: raise the "
                       "NATS server's max_payload",
                       limit, LEAST_MESSAGE_BYTES);
    cluster->has_told_of_limit = is_too_small;
}

static void beat(struct cluster *cluster)
{
    cluster->beat_due_us = cluster->now.us + BEAT_US;
    cluster->intake = intake_of(cluster->config.realm);
    mismatch_tell_changes(cluster);
    mind_limit(cluster);
    if (cluster->config.role == ROLE_ORIGIN)
        origin_beat(cluster);
    else
        edge_beat(cluster);
}

void cluster_poll(struct cluster *cluster, struct instant now)
{
    set_clock(cluster, now);
    FOR_EACH_TERM (term, cluster)
        if (*term->dismissal)
            term_end(term, NEWS_TROUBLE, term->dismissal);
    TELL_OFFICES(cluster, poll, cluster->now);
    if (cluster->is_out) {
        /* Its world will never move again, so its players had better join another. */
        world_set_draining(cluster->config.world, true);
        world_drain_some(cluster->config.world, DRAINED_IN_POLL);
        return;
    }
    if (cluster->now.us >= cluster->beat_due_us)
        beat(cluster);
    if (cluster->config.role == ROLE_ORIGIN)
        roster_poll(cluster);
    FOR_EACH_TERM (term, cluster)
        term_flush(term);
}

/* For offices --------------------------------------------------------------------------------- */

struct progress *cluster_progress(struct cluster *cluster)
{
    return &cluster->progress;
}

void cluster_pass_frame(struct cluster *cluster, uint64_t frame)
{
    cluster->progress.frame = frame;
    if (cluster->config.frame_passed)
        cluster->config.frame_passed(cluster->config.context, frame);
}

struct cluster_status *cluster_counts(struct cluster *cluster)
{
    return &cluster->counts;
}

const struct cluster_config *cluster_config(const struct cluster *cluster)
{
    return &cluster->config;
}

struct instant cluster_now(const struct cluster *cluster)
{
    return cluster->now;
}

uint64_t cluster_awake_us(const struct cluster *cluster)
{
    return cluster->awake_us;
}

void cluster_report(struct cluster *cluster, enum cluster_news kind, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (cluster->config.report)
        cluster->config.report(cluster->config.context, kind, text);
}
