/* An edge's side of terms: which origin it follows, and what it tells that one. */
#include "control/cluster/parts.h"

static void say_hello(struct cluster *cluster)
{
    const struct model *model = &world_config(cluster->config.world)->model;
    uint8_t *at = put_u64(message_begin(cluster, MESSAGE_HELLO), cluster->origin.life);
    at = put_varint(put_varint(at, cluster->origin.attempt), cluster->now.us - cluster->born_us);
    at = put_public_address(put_words(at, cluster->name), &cluster->config.public_address);
    at = put_u16(at, FEED_VERSION);
#define X(setting, ...) at = put_f64(at, model->setting);
    SHARED_SETTINGS(X)
#undef X
    at = put_u32(at, world_config(cluster->config.world)->capacity.actors);
    message_send(cluster, cluster->origin_subject, put_intake(at, &cluster->intake));
}

static void say_progress(struct cluster *cluster, const struct term *term)
{
    const struct progress *progress = &cluster->progress;
    uint8_t *at = put_u64(message_begin(cluster, MESSAGE_REPORT), term->id);
    at = put_u32(put_varint(at, progress->frame), progress->clients);
    at = put_u8(at, (progress->is_serving ? REPORT_SERVING : 0) |
                        (progress->is_draining ? REPORT_DRAINING : 0));
    at = put_varint(put_intake(at, &cluster->intake), cluster->now.unix_s);
    message_send(cluster, cluster->origin_subject, put_words(at, cluster->name));
}

static bool hears_origin(const struct cluster *cluster)
{
    const struct allegiance *origin = &cluster->origin;
    return origin->life && cluster->awake_us - origin->heard_awake_us < LOYALTY_US;
}

/* One that cannot hear falls silent, so that the origin parts it and does not wait for it for ever.
 */
void edge_beat(struct cluster *cluster)
{
    if (!hears_origin(cluster))
        return;
    if (cluster->terms[0])
        say_progress(cluster, cluster->terms[0]);
    else
        say_hello(cluster);
}

/* `life` is 0 for none. */
static void turn_to(struct cluster *cluster, uint64_t life, enum cluster_news kind, const char *why)
{
    if (cluster->terms[0])
        term_end(cluster->terms[0], kind, why);
    cluster->origin.life = life;
    cluster->origin.attempt++;
    cluster->roster.row_count = 0;
    cluster->beat_due_us = 0;
}

static bool hear_beat(struct cluster *cluster, struct message *message)
{
    uint64_t next_piece = read_varint(&message->fields);
    if (!reader_finished(&message->fields))
        return false;
    if (message->life != cluster->origin.life) {
        if (hears_origin(cluster))
            return true;
        turn_to(cluster, message->life, NEWS_TROUBLE, "the origin is silent, and another is heard");
        cluster->origin.heard_awake_us = cluster->awake_us;
    }
    if (cluster->terms[0])
        bulletins_expect(cluster, next_piece);
    return true;
}

static bool hear_welcome(struct cluster *cluster, struct message *message)
{
    struct reader *fields = &message->fields;
    struct allegiance *origin = &cluster->origin;
    char name[MAX_NAME_BYTES + 1];
    uint64_t life = read_u64(fields), attempt = read_varint(fields);
    uint64_t id = read_u64(fields), first_piece = read_varint(fields);
    read_appliance_name(fields, name);
    if (!reader_finished(fields))
        return false;
    if (cluster->terms[0] || life != cluster->life || attempt != origin->attempt)
        return true;

    struct term *term = term_create(cluster, 0, message->life, name);
    term->id = id;
    memcpy(term->subject, cluster->origin_subject, SUBJECT_BYTES);
    bulletins_start(cluster, first_piece);
    bool is_same_origin = origin->last_met_life == origin->life;
    origin->last_met_life = origin->life;
    if (!is_same_origin) {
        cluster->progress.frame = 0;
        cluster->progress.is_serving = false;
    }
    TELL_OFFICES(cluster, met, term, is_same_origin);
    return true;
}

/* One that is displaced does not stop, since its restart would displace the other in turn. */
static bool hear_refusal(struct cluster *cluster, struct message *message)
{
    char why[MAX_WORDS_BYTES + 1];
    uint64_t life = read_u64(&message->fields);
    uint8_t kind = read_u8(&message->fields);
    read_words(&message->fields, why);
    if (!reader_finished(&message->fields) || kind > REFUSAL_UNFIT)
        return false;
    if (life != cluster->life)
        return true;
    turn_to(cluster, 0, NEWS_PLAIN, "the origin refuses this edge");
    cluster->is_out = true;
    cluster_report(cluster, kind == REFUSAL_UNFIT ? NEWS_FATAL : NEWS_TROUBLE,
                   "the origin refuses this edge, which stays out until it is restarted: %s", why);
    return true;
}

static bool hear_own_origin(struct cluster *cluster, struct message *message)
{
    switch (message->kind) {
    case MESSAGE_BEAT:
        return hear_beat(cluster, message);
    case MESSAGE_PIECE:
        return !cluster->terms[0] || bulletins_hear(cluster, message);
    case MESSAGE_ROSTER:
        return roster_hear(cluster, message);
    case MESSAGE_GOODBYE:
        if (reader_finished(&message->fields))
            turn_to(cluster, 0, NEWS_PLAIN, "the origin has stopped");
        return reader_finished(&message->fields);
    case MESSAGE_WELCOME:
        return hear_welcome(cluster, message);
    case MESSAGE_REFUSAL:
        return hear_refusal(cluster, message);
    case MESSAGE_LETTERS:
    case MESSAGE_PARTING:
        return term_hear(cluster, message);
    default:
        return false;
    }
}

bool edge_hear(struct cluster *cluster, struct message *message)
{
    if (message->life != cluster->origin.life)
        return message->kind != MESSAGE_BEAT || hear_beat(cluster, message);
    cluster->origin.heard_awake_us = cluster->awake_us;
    if (cluster->terms[0])
        term_note_heard(cluster->terms[0]);
    return hear_own_origin(cluster, message);
}
