/* A term, as both of its ends keep it. */
#include <stdio.h>
#include <stdlib.h>

#include "control/cluster/parts.h"
#include "control/world/heap.h"

static const char *other_role(const struct term *term)
{
    return term->cluster->config.role == ROLE_ORIGIN ? "edge" : "origin";
}

struct term *term_create(struct cluster *cluster, uint32_t index, uint64_t life, const char *name)
{
    struct term *term = must_have(malloc(sizeof *term));
    *term = (struct term){cluster, .life = life, .index = index, .met_awake_us = cluster->awake_us};
    snprintf(term->name, sizeof term->name, "%s", name);
    lane_init(&term->lane);
    term_note_heard(term);
    cluster->terms[index] = term;
    cluster->term_end = (uint32_t)max_u64(cluster->term_end, index + 1);
    cluster->roster.due_us = 0;
    cluster_report(cluster, NEWS_PLAIN, "met the %s %s", other_role(term), name);
    return term;
}

void term_destroy(struct term *term)
{
    lane_destroy(&term->lane);
    free(term);
}

void term_note_heard(struct term *term)
{
    term->heard_awake_us = term->cluster->awake_us;
    term->heard_us = term->cluster->now.us;
}

void send_parting(struct cluster *cluster, const char *subject, uint64_t id, const char *why)
{
    uint8_t *at = put_u64(message_begin(cluster, MESSAGE_PARTING), id);
    message_send(cluster, subject, put_words(at, why));
}

static void forget(struct term *term, enum cluster_news kind, const char *why)
{
    struct cluster *cluster = term->cluster;
    cluster_report(cluster, kind, "parted from the %s %s: %s", other_role(term), term->name, why);
    cluster->terms[term->index] = NULL;
    TELL_OFFICES(cluster, parted, term);
    cluster->origin.attempt++;
    cluster->roster.due_us = 0;
    term_destroy(term);
}

void term_end(struct term *term, enum cluster_news kind, const char *why)
{
    send_parting(term->cluster, term->subject, term->id, why);
    forget(term, kind, why);
}

void term_dismiss(struct term *term, const char *why)
{
    if (!*term->dismissal)
        snprintf(term->dismissal, sizeof term->dismissal, "%s", *why ? why : "it was dismissed");
}

/* Letters ------------------------------------------------------------------------------------- */

uint8_t *term_begin_letter(struct term *term, uint8_t type, size_t most_bytes)
{
    return put_u8(lane_begin_letter(&term->lane, 1 + most_bytes), type);
}

void term_post(struct term *term, const uint8_t *end)
{
    lane_post(&term->lane, end);
    if (term_waiting_bytes(term) > MAX_POST_BYTES)
        term_dismiss(term, "more than 1 GiB of letters wait for an answer");
}

void term_flush(struct term *term)
{
    struct cluster *cluster = term->cluster;
    uint64_t patience_us = term_is_silent(term) ? BEAT_US : PROBE_US;
    for (size_t room; !*term->dismissal && (room = message_room(cluster));) {
        uint8_t *at = put_u64(message_begin(cluster, MESSAGE_LETTERS), term->id);
        at = lane_write(&term->lane, at, room - (size_t)(at - cluster->message), cluster->now.us,
                        patience_us, &cluster->counts.resent_bytes);
        if (!at)
            return;
        message_send(cluster, term->subject, at);
    }
}

static bool deliver(struct term *term, struct reader letter)
{
    struct cluster *cluster = term->cluster;
    uint8_t type = read_u8(&letter);
    int office = type >= FIRST_CLIENT_LETTER;
    if (!letter.failed && cluster->offices[office].read &&
        cluster->offices[office].read(cluster->contexts[office], term, type, letter))
        return true;
    char why[64];
    snprintf(why, sizeof why, "a letter of type %d is malformed", type);
    term_dismiss(term, why);
    return false;
}

static bool hear_letters(struct term *term, struct reader fields)
{
    if (!lane_read(&term->lane, fields))
        return false;
    for (struct reader letter;
         !*term->dismissal && lane_take(&term->lane, MAX_POST_BYTES, &letter);)
        if (!deliver(term, letter))
            return false;
    return true;
}

bool term_hear(struct cluster *cluster, struct message *message)
{
    struct reader *fields = &message->fields;
    uint64_t id = read_u64(fields);
    struct term *term = cluster->terms[cluster->config.role == ROLE_ORIGIN ? id % MAX_EDGES : 0];
    if (!term || term->id != id || term->life != message->life || *term->dismissal)
        return !fields->failed;
    if (message->kind == MESSAGE_LETTERS)
        return hear_letters(term, *fields);

    char why[MAX_WORDS_BYTES + 1];
    read_words(fields, why);
    if (reader_finished(fields))
        forget(term, NEWS_PLAIN, why);
    return reader_finished(fields);
}

/* For offices --------------------------------------------------------------------------------- */

size_t term_waiting_bytes(const struct term *term)
{
    return byte_queue_size(&term->lane.out);
}

bool term_is_silent(const struct term *term)
{
    const struct cluster *cluster = term->cluster;
    return cluster->awake_us - term->heard_awake_us >= SILENT_US || !message_room(cluster);
}

uint32_t term_index(const struct term *term)
{
    return term->index;
}

const char *term_name(const struct term *term)
{
    return term->name;
}

uint64_t term_life(const struct term *term)
{
    return term->life;
}

const struct progress *term_progress(const struct term *term)
{
    return &term->progress;
}

struct term *cluster_term_at(const struct cluster *cluster, uint32_t index)
{
    return index < MAX_EDGES ? cluster->terms[index] : NULL;
}

struct postmark cluster_postmark(const struct cluster *cluster, const char *edge)
{
    FOR_EACH_TERM (term, cluster)
        if (strcmp(term->name, edge) == 0)
            return (struct postmark){term->id, term->lane.acked + term_waiting_bytes(term)};
    return (struct postmark){.offset = UINT64_MAX};
}

bool cluster_is_delivered(const struct cluster *cluster, struct postmark postmark)
{
    const struct term *term = cluster->terms[postmark.term_id % MAX_EDGES];
    return term && term->id == postmark.term_id && term->lane.acked >= postmark.offset;
}
