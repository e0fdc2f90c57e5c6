/* The origin's side of terms: whom it takes as an edge, for how long, and whether it yields. */
#include "control/cluster/parts.h"
#include "protocol/base/error.h"

enum {
    TIE_US = US_PER_S, /* origins that began within this may both take themselves for the older */
};

struct hello {
    uint64_t life, origin_life, attempt;
    int64_t born_us;
    char name[MAX_NAME_BYTES + 1];
    struct address public_address;
    uint16_t feed_version;
    struct model model;
    uint32_t max_actors;
    struct intake intake;
};

static uint64_t age_us(const struct cluster *cluster)
{
    return cluster->now.us - cluster->born_us;
}

/* Edges that ask ------------------------------------------------------------------------------ */

static bool read_hello(const struct cluster *cluster, struct message *message, struct hello *hello)
{
    struct reader *fields = &message->fields;
    *hello = (struct hello){message->life, .origin_life = read_u64(fields)};
    hello->attempt = read_varint(fields);
    hello->born_us = (int64_t)(cluster->now.us - read_varint(fields));
    read_appliance_name(fields, hello->name);
    hello->public_address = read_public_address(fields);
    hello->feed_version = read_u16(fields);
#define X(setting, ...) hello->model.setting = read_f64(fields);
    SHARED_SETTINGS(X)
#undef X
    hello->max_actors = read_u32(fields);
    hello->intake = read_intake(fields);
    return reader_finished(fields);
}

static bool agrees(const char *setting, double at_edge, double at_origin,
                   struct throng_error *error)
{
    return at_edge == at_origin ||
           FAIL(error, THRONG_INVALID,
                "%s is %.15g at the edge and %.15g at the origin: make them the same", setting,
                at_edge, at_origin);
}

static bool is_fit(const struct cluster *cluster, const struct hello *hello,
                   struct throng_error *error)
{
    const struct model *model = &world_config(cluster->config.world)->model;
#define X(setting, ...) &&agrees(#setting, hello->model.setting, model->setting, error)
    return agrees("the feed's version", hello->feed_version, FEED_VERSION, error)
        SHARED_SETTINGS(X);
#undef X
}

/* That ends no edge: the world may stay small. */
static void warn_of_less_room(struct cluster *cluster, const struct hello *hello)
{
    uint32_t max_actors = world_config(cluster->config.world)->capacity.actors;
    if (hello->max_actors < max_actors)
        cluster_report(cluster, NEWS_TROUBLE,
                       "the edge %s will exit if the world outgrows it: raise its max_actors from "
                       "%u to the origin's %u",
                       hello->name, hello->max_actors, max_actors);
}

static void refuse(struct cluster *cluster, const char *name, uint64_t life, enum refusal_kind kind,
                   const char *why)
{
    char subject[SUBJECT_BYTES];
    edge_subject(cluster, name, subject);
    uint8_t *at = put_u64(message_begin(cluster, MESSAGE_REFUSAL), life);
    message_send(cluster, subject, put_words(put_u8(at, kind), why));
    if (kind == REFUSAL_UNFIT)
        cluster_report(cluster, NEWS_TROUBLE, "refused the edge %s: %s", name, why);
}

static void welcome(struct term *term)
{
    struct cluster *cluster = term->cluster;
    uint8_t *at = put_u64(message_begin(cluster, MESSAGE_WELCOME), term->life);
    at = put_varint(put_u64(put_varint(at, term->attempt), term->id), term->first_piece);
    message_send(cluster, term->subject, put_words(at, cluster->name));
}

static void meet(struct cluster *cluster, const struct hello *hello)
{
    uint32_t index = 0;
    while (index < MAX_EDGES && cluster->terms[index])
        index++;
    if (index == MAX_EDGES) {
        static_assert(MAX_EDGES == 256, "as the words say");
        refuse(cluster, hello->name, hello->life, REFUSAL_UNFIT,
               "the origin has 256 edges, which is the most: stop one first");
        return;
    }
    struct term *term = term_create(cluster, index, hello->life, hello->name);
    term->id = random_u64(&cluster->config.random) / MAX_EDGES * MAX_EDGES + index;
    term->first_piece = cluster->bulletins.next_piece;
    term->attempt = hello->attempt;
    term->born_us = hello->born_us;
    term->public_address = hello->public_address;
    term->intake = hello->intake;
    edge_subject(cluster, hello->name, term->subject);
    welcome(term);
    TELL_OFFICES(cluster, met, term, false);
}

/* Ends the term that has the name, if the one who asks is to have it. */
static bool make_way(struct term *term, const struct hello *hello)
{
    static const char displaced[] = "a newer edge has its name: give each edge a name of its own";
    struct cluster *cluster = term->cluster;
    if (term->life == hello->life) {
        if (hello->attempt > term->attempt) {
            term_end(term, NEWS_TROUBLE, "it asks for a new term");
            return true;
        }
        welcome(term);
        return false;
    }
    if (hello->born_us >= term->born_us || term_is_silent(term)) {
        refuse(cluster, term->name, term->life, REFUSAL_DISPLACED, displaced);
        term_end(term, NEWS_TROUBLE, "a newer edge has its name");
        return true;
    }
    /* A HELLO that was held up makes a dead edge seem young. Its silence will soon show that. */
    if (term->heard_awake_us - term->met_awake_us >= SILENT_US)
        refuse(cluster, hello->name, hello->life, REFUSAL_DISPLACED, displaced);
    return false;
}

static bool hear_hello(struct cluster *cluster, struct message *message)
{
    struct hello hello;
    struct throng_error error;
    if (!read_hello(cluster, message, &hello))
        return false;
    if (hello.origin_life != cluster->life)
        return true;
    if (!is_fit(cluster, &hello, &error)) {
        refuse(cluster, hello.name, hello.life, REFUSAL_UNFIT, error.message);
        return true;
    }
    FOR_EACH_TERM (term, cluster)
        if (strcmp(term->name, hello.name) == 0 && !make_way(term, &hello))
            return true;
    meet(cluster, &hello);
    warn_of_less_room(cluster, &hello);
    return true;
}

static bool hear_report(struct cluster *cluster, struct message *message)
{
    struct reader *fields = &message->fields;
    char name[MAX_NAME_BYTES + 1], subject[SUBJECT_BYTES];
    uint64_t id = read_u64(fields), frame = read_varint(fields);
    uint32_t clients = read_u32(fields);
    uint8_t flags = read_u8(fields);
    struct intake intake = read_intake(fields);
    uint64_t unix_s = read_varint(fields);
    intake.clock_lead_s = unix_s - min_u64(unix_s, cluster->now.unix_s);
    read_appliance_name(fields, name);
    if (!reader_finished(fields))
        return false;

    struct term *term = cluster->terms[id % MAX_EDGES];
    if (term && term->id == id && term->life == message->life) {
        term_note_heard(term);
        term->progress =
            (struct progress){frame, flags & REPORT_SERVING, flags & REPORT_DRAINING, clients};
        term->intake = intake;
        term->lag = roster_lag(cluster, frame);
    } else {
        edge_subject(cluster, name, subject);
        send_parting(cluster, subject, id, "the origin had ended the term");
    }
    return true;
}

/* Other origins ------------------------------------------------------------------------------- */

static void claim(struct cluster *cluster)
{
    uint8_t *at = put_varint(message_begin(cluster, MESSAGE_CLAIM), age_us(cluster));
    message_send(cluster, cluster->origin_subject, put_words(at, cluster->name));
}

/* A claim is older than it says by its time on the way, so one that says it is older, is. */
static bool must_yield(struct cluster *cluster, uint64_t life, uint64_t its_age_us)
{
    struct rival *rival = &cluster->rival;
    if (rival->life != life)
        *rival = (struct rival){life, cluster->awake_us};
    if (its_age_us > age_us(cluster))
        return true;
    return age_us(cluster) - its_age_us < TIE_US && life > cluster->life &&
           cluster->awake_us - rival->since_awake_us >= TIE_US;
}

static bool hear_claim(struct cluster *cluster, struct message *message)
{
    char name[MAX_NAME_BYTES + 1];
    uint64_t its_age_us = read_varint(&message->fields);
    read_appliance_name(&message->fields, name);
    if (!reader_finished(&message->fields))
        return false;
    if (must_yield(cluster, message->life, its_age_us)) {
        FOR_EACH_TERM (term, cluster)
            term_end(term, NEWS_PLAIN, "the origin has yielded to an older one");
        origin_resign(cluster);
        cluster_report(cluster, NEWS_FATAL,
                       "the cluster %s has an origin already, named %s: make this appliance an "
                       "edge, or give it another cluster name",
                       cluster->cluster_name, name);
    }
    return true;
}

void origin_resign(struct cluster *cluster)
{
    message_send(cluster, cluster->frames_subject, message_begin(cluster, MESSAGE_GOODBYE));
    cluster->is_out = true;
}

bool origin_hear(struct cluster *cluster, struct message *message)
{
    switch (message->kind) {
    case MESSAGE_CLAIM:
        return hear_claim(cluster, message);
    case MESSAGE_HELLO:
        return hear_hello(cluster, message);
    case MESSAGE_REPORT:
        return hear_report(cluster, message);
    case MESSAGE_LETTERS:
    case MESSAGE_PARTING:
        return term_hear(cluster, message);
    default:
        return false;
    }
}

void origin_beat(struct cluster *cluster)
{
    FOR_EACH_TERM (term, cluster)
        if (cluster->awake_us - term->heard_awake_us > cluster->config.edge_timeout_us)
            term_end(term, NEWS_TROUBLE, "it was silent for longer than edge_timeout_s");
    claim(cluster);
    uint8_t *at = message_begin(cluster, MESSAGE_BEAT);
    message_send(cluster, cluster->frames_subject, put_varint(at, cluster->bulletins.next_piece));
}
