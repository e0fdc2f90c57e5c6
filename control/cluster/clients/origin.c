/* The origin's side: each edge is a door to the roll. */
#include <stdlib.h>

#include "control/cluster/clients/letters.h"
#include "control/world/clients/admission.h"

enum {
    /* A new origin waits so long for edges to meet it, and at most so long for their members. */
    MEETING_US = US_PER_S,
    LONGEST_GATHERING_US = 3 * US_PER_S,
};

struct edge_door {
    struct door door;
    bool has_announced;
};

struct origin_clients {
    struct cluster *cluster;
    struct admission *admission;
    struct roll *roll;
    struct edge_door edges[MAX_EDGES];
    uint32_t announcing; /* edges */
    uint64_t gathering_ends_us;
    struct buffer spends;
    uint8_t entry[MAX_CALL_ENTRY_BYTES]; /* of the call in hand, which the world may overwrite */
};

/* The door ------------------------------------------------------------------------------------ */

static void dismiss(void *term, const struct dismissal *dismissal)
{
    const struct refusal *refusal = &dismissal->refusal;
    uint8_t *at = letter_about(term, LETTER_DISMISS, dismissal->connection_id, refusal->size);
    at = put_u8(put_u64(at, dismissal->client_id), dismissal->reason);
    term_post(term, put_bytes(at, refusal->text, refusal->size));
}

static void set_paused(void *term, uint64_t connection_id, bool is_paused)
{
    term_post(term, put_varint(letter_about(term, LETTER_PAUSE, connection_id, 0), is_paused));
}

static void finish_call(void *term, uint64_t connection_id, uint64_t serial)
{
    term_post(term, put_varint(letter_about(term, LETTER_FINISHED, connection_id, 0), serial));
}

/* Joins --------------------------------------------------------------------------------------- */

static bool read_ask(struct origin_clients *office, struct door *door, uint64_t connection_id,
                     struct reader *in)
{
    struct petition petition = {connection_id, .client_id = read_u64(in)};
    petition.token = read_token(in);
    if (!reader_finished(in))
        return false;
    uint64_t now_unix_s = cluster_now(office->cluster).unix_s;
    enum denial denial = roll_judge(office->roll, door, &petition, now_unix_s);
    struct term *term = door->context;
    uint8_t *at = letter_about(term, denial ? LETTER_DENY : LETTER_GRANT, connection_id, 0);
    if (denial) {
        term_post(term, put_u8(at, denial));
        return true;
    }
    at = put_u64(put_u64(at, petition.token.key), roll_issue_ticket(office->roll, now_unix_s));
    term_post(term, put_u64(at, cluster_progress(office->cluster)->frame));
    return true;
}

static bool read_joined(struct roll *roll, struct door *door, uint64_t connection_id,
                        struct reader *in)
{
    uint64_t client_id = read_u64(in), ticket = read_u64(in);
    const uint8_t *user_data = read_span(in, THRONG_USER_DATA_BYTES);
    if (!reader_finished(in) || !connection_id || client_id == THRONG_NO_CLIENT)
        return false;
    roll_enter(roll, (struct arrival){door, ticket}, connection_id, client_id, user_data);
    return true;
}

static bool read_refund(struct roll *roll, struct reader *in)
{
    uint64_t key = read_u64(in);
    if (reader_finished(in))
        spent_tokens_refund(&roll->spent, key);
    return reader_finished(in);
}

/* Edges keep them for the next origin, as they do those of their own clients. */
static void tell_spends(struct origin_clients *office)
{
    struct buffer *spends = &office->spends;
    for (uint32_t index = 0; spends->size && index < MAX_EDGES; index++) {
        struct term *term = cluster_term_at(office->cluster, index);
        for (size_t at = 0; term && at < spends->size; at += sizeof(struct spent_token))
            post_spent(term, *(const struct spent_token *)(spends->data + at));
    }
    spends->size = 0;
}

/* What members say ---------------------------------------------------------------------------- */

static bool read_input(const struct roll *roll, const struct member *member, struct reader *in)
{
    uint64_t number = read_varint(in), lost = read_varint(in);
    if (in->failed || reader_left(in) > FRAGMENT_BYTES)
        return false;
    roll->events.input(roll->events.context, member->client_id, number, lost, in->at,
                       reader_left(in));
    return true;
}

static bool read_call(struct origin_clients *office, const struct member *member, struct reader *in)
{
    struct caller caller = {member->client_id, member->connection_id, read_varint(in)};
    bool is_old = read_u8(in);
    size_t size = reader_left(in);
    if (in->failed || !size || size > sizeof office->entry)
        return false;
    memcpy(office->entry, in->at, size);
    if (is_old && upstream_may_have_run(office->admission->upstream, &caller, office->entry, size))
        cluster_counts(office->cluster)->clients_cut_off +=
            roll_dismiss(office->roll, &(struct dismissal){caller.client_id,
                                                           .reason = THRONG_DISCONNECT_CUT_OFF});
    else
        upstream_call(office->admission->upstream, &caller, office->entry, size);
    return true;
}

static bool read_level(struct roll *roll, const struct member *member, struct reader *in)
{
    struct level_news news;
    if (!level_news_read(*in, &news))
        return false;
    roll_take_level(roll, member, &news);
    return true;
}

static bool read_ready(struct roll *roll, const struct member *member, struct reader *in)
{
    uint32_t space = read_u32(in);
    if (reader_finished(in))
        roll_take_ready(roll, member, space);
    return reader_finished(in);
}

static bool read_left(struct roll *roll, const struct member *member, struct reader *in)
{
    enum throng_disconnect_reason reason = read_u8(in);
    if (!reader_finished(in) || !reason)
        return false;
    roll_leave(roll, member, reason);
    return true;
}

static bool read_about(struct origin_clients *office, struct door *door, enum client_letter type,
                       struct reader *in)
{
    struct roll *roll = office->roll;
    uint64_t connection_id = read_u64(in);
    if (in->failed || type > LETTER_READY)
        return false;
    if (type == LETTER_ASK)
        return read_ask(office, door, connection_id, in);
    if (type == LETTER_JOINED)
        return read_joined(roll, door, connection_id, in);

    const struct member *member = roll_find_connection(roll, connection_id);
    if (!member || roll_arrival(roll, member)->door != door)
        return true;
    return type == LETTER_INPUT   ? read_input(roll, member, in)
           : type == LETTER_CALL  ? read_call(office, member, in)
           : type == LETTER_LEVEL ? read_level(roll, member, in)
           : type == LETTER_READY ? read_ready(roll, member, in)
                                  : read_left(roll, member, in);
}

/* The office ---------------------------------------------------------------------------------- */

static void note_announced(struct origin_clients *office, struct edge_door *edge)
{
    office->announcing -= !edge->has_announced;
    edge->has_announced = true;
}

static bool on_letter(void *context, struct term *term, uint8_t type, struct reader in)
{
    struct origin_clients *office = context;
    struct edge_door *edge = &office->edges[term_index(term)];
    if (type == LETTER_SPENT)
        return read_spent(office->cluster, office->roll, &in);
    if (type == LETTER_REFUND)
        return read_refund(office->roll, &in);
    if (type != LETTER_ANNOUNCED)
        return read_about(office, &edge->door, type, &in);
    note_announced(office, edge);
    return reader_finished(&in);
}

static void say_open(struct term *term)
{
    term_post(term, term_begin_letter(term, LETTER_OPEN, 0));
}

static void on_met(void *context, struct term *term, bool is_same_origin)
{
    (void)is_same_origin;
    struct origin_clients *office = context;
    office->edges[term_index(term)] = (struct edge_door){
        .door = {term_name(term), dismiss, set_paused, finish_call, .context = term}};
    office->announcing++;
    if (!office->roll->is_gathering)
        say_open(term);
}

static void on_parted(void *context, struct term *term)
{
    struct origin_clients *office = context;
    struct edge_door *edge = &office->edges[term_index(term)];
    note_announced(office, edge);
    cluster_counts(office->cluster)->clients_cut_off += edge->door.count;
    roll_shut_door(office->roll, &edge->door, THRONG_DISCONNECT_CUT_OFF);
}

static void gather(struct origin_clients *office, uint64_t now_us)
{
    if (!office->gathering_ends_us)
        office->gathering_ends_us = now_us + LONGEST_GATHERING_US;
    if (now_us < office->gathering_ends_us &&
        (office->announcing || cluster_awake_us(office->cluster) < MEETING_US))
        return;
    office->roll->is_gathering = false;
    for (uint32_t index = 0; index < MAX_EDGES; index++)
        if (cluster_term_at(office->cluster, index))
            say_open(cluster_term_at(office->cluster, index));
}

static void on_poll(void *context, struct instant now)
{
    struct origin_clients *office = context;
    struct progress *progress = cluster_progress(office->cluster);
    progress->clients = office->admission->door.count;
    progress->is_draining = office->admission->is_draining;
    tell_spends(office);
    if (office->roll->is_gathering)
        gather(office, now.us);
}

static void *open_office(struct cluster *cluster)
{
    struct origin_clients *office = must_have(calloc(1, sizeof *office));
    office->cluster = cluster;
    office->admission = world_admission(cluster_config(cluster)->world);
    office->roll = &office->admission->roll;
    office->roll->is_gathering = true;
    office->admission->spends = &office->spends;
    return office;
}

/* Edges keep their clients for the next origin, so no simulation is told that they have left. */
static void close_office(void *context)
{
    struct origin_clients *office = context;
    for (uint32_t index = 0; index < MAX_EDGES; index++)
        roll_shut_door(office->roll, &office->edges[index].door, THRONG_DISCONNECT_NONE);
    office->roll->is_gathering = false;
    office->admission->spends = NULL;
    buffer_free(&office->spends);
    free(office);
}

const struct office origin_clients_office = {
    .open = open_office,
    .close = close_office,
    .met = on_met,
    .read = on_letter,
    .parted = on_parted,
    .poll = on_poll,
};
