/* An edge's side: the uplink of its admission. */
#include <stdlib.h>

#include "control/cluster/clients/asks.h"
#include "control/cluster/clients/ledger.h"
#include "control/world/controls.h"
#include "control/world/queries.h"
#include "protocol/base/text.h"

enum {
    MOST_BYTES_BEFORE_INPUTS = 8 << 20
};

struct edge_clients {
    struct cluster *cluster;
    struct world *world;
    struct admission *admission;
    struct uplink uplink;
    struct asks asks;
    struct ledger ledger;
    struct term *term; /* or NULL */
    bool is_open;      /* its origin answers asks */
    /* It has served this term's frames, so the origin has the actors that calls name. */
    bool is_flowing;
};

/* Going up ------------------------------------------------------------------------------------ */

static void on_ask(void *context, const struct mail *ask)
{
    struct edge_clients *office = context;
    asks_add(&office->asks, ask);
}

/* What may be lost is better lost than late. */
static bool passes_unreliable(struct edge_clients *office)
{
    bool passes = office->is_flowing && !term_is_silent(office->term) &&
                  term_waiting_bytes(office->term) < MOST_BYTES_BEFORE_INPUTS;
    cluster_counts(office->cluster)->inputs_dropped += !passes;
    return passes;
}

static bool on_input(void *context, const struct mail *input, uint64_t lost)
{
    struct edge_clients *office = context;
    if (!passes_unreliable(office))
        return false;
    uint8_t *at = letter_about(office->term, LETTER_INPUT, input->connection_id, input->size);
    at = put_varint(put_varint(at, input->upstream.number), lost);
    term_post(office->term, put_bytes(at, input->upstream.bytes, input->size));
    return true;
}

static void on_call(void *context, const struct caller *caller, const uint8_t *entry, size_t size)
{
    struct edge_clients *office = context;
    if (caller->serial)
        ledger_keep(&office->ledger, caller, entry, size);
    if (caller->serial ? office->is_flowing : passes_unreliable(office))
        post_call(office->term, caller->connection_id, caller->serial, false, entry, size);
}

static void on_level(void *context, uint64_t connection_id, const struct level_news *news)
{
    struct term *term = ((struct edge_clients *)context)->term;
    if (term)
        term_post(term, level_news_put(letter_about(term, LETTER_LEVEL, connection_id, news->size),
                                       news));
}

static void on_ready(void *context, uint64_t connection_id, uint32_t space)
{
    struct edge_clients *office = context;
    if (office->is_flowing)
        term_post(office->term,
                  put_u32(letter_about(office->term, LETTER_READY, connection_id, 0), space));
}

static void on_left(void *context, uint64_t connection_id, enum throng_disconnect_reason reason)
{
    struct edge_clients *office = context;
    ledger_forget(&office->ledger, connection_id);
    if (office->term)
        term_post(office->term,
                  put_u8(letter_about(office->term, LETTER_LEFT, connection_id, 0), reason));
}

static void announce_member(struct edge_clients *office, const struct member *member)
{
    uint8_t *at =
        letter_about(office->term, LETTER_JOINED, member->connection_id, sizeof member->user_data);
    at = put_u64(put_u64(at, member->client_id),
                 roll_arrival(&office->admission->roll, member)->ticket);
    term_post(office->term, put_bytes(at, member->user_data, sizeof member->user_data));
    struct level_news news;
    for (size_t cursor = 0; loaded_levels_next(member, &cursor, &news);)
        on_level(office, member->connection_id, &news);
}

static void announce(struct edge_clients *office)
{
    const struct roll *roll = &office->admission->roll;
    struct term *term = office->term;
    for (uint32_t i = 0; i < roll->spent.count; i++)
        post_spent(term, roll->spent.items[i]);
    for (uint32_t i = 0; i < roll->count; i++)
        announce_member(office, &roll->members[i]);
    term_post(term, term_begin_letter(term, LETTER_ANNOUNCED, 0));
}

static void tell_ready(void *context, uint64_t client_id, uint32_t space)
{
    struct edge_clients *office = context;
    on_ready(office, world_connection(office->world, client_id), space);
}

static void begin_flow(struct edge_clients *office)
{
    office->is_flowing = true;
    world_tell_of_clients(office->world,
                          &(struct source_events){.context = office, .ready = tell_ready});
    ledger_resend(&office->ledger, office->term);
}

/* Coming down --------------------------------------------------------------------------------- */

static bool read_dismissal(struct edge_clients *office, uint64_t connection_id, struct reader *in)
{
    struct dismissal dismissal = {read_u64(in), .connection_id = connection_id};
    dismissal.reason = read_u8(in);
    size_t size = reader_left(in);
    if (!dismissal.reason || size > sizeof dismissal.refusal.text ||
        !text_is_utf8((const char *)in->at, size))
        return false;
    dismissal.refusal.size = (uint8_t)size;
    read_bytes(in, dismissal.refusal.text, size);
    roll_dismiss(&office->admission->roll, &dismissal);
    return true;
}

static bool on_letter(void *context, struct term *term, uint8_t type, struct reader in)
{
    struct edge_clients *office = context;
    if (type == LETTER_OPEN) {
        office->is_open = true;
        return reader_finished(&in);
    }
    if (type == LETTER_SPENT)
        return read_spent(office->cluster, &office->admission->roll, &in);
    uint64_t connection_id = read_u64(&in);
    if (!connection_id)
        return false;
    if (type == LETTER_GRANT || type == LETTER_DENY)
        return asks_read_answer(&office->asks, term, type, connection_id, &in);
    if (type == LETTER_DISMISS)
        return read_dismissal(office, connection_id, &in);

    uint64_t value = read_varint(&in);
    if (!reader_finished(&in) || (type != LETTER_PAUSE && type != LETTER_FINISHED))
        return false;
    if (type == LETTER_FINISHED)
        ledger_finish(&office->ledger, connection_id, value);
    else if (roll_find_connection(&office->admission->roll, connection_id))
        ledger_pause(&office->ledger, connection_id, value != 0);
    return true;
}

/* The office ---------------------------------------------------------------------------------- */

static void on_met(void *context, struct term *term, bool is_same_origin)
{
    struct edge_clients *office = context;
    /* When that origin parted from this edge, it told the simulations that they had all left. */
    if (is_same_origin)
        cluster_counts(office->cluster)->clients_cut_off +=
            world_dismiss_own(office->world, THRONG_DISCONNECT_CUT_OFF);
    office->term = term;
    announce(office);
}

static void on_parted(void *context, struct term *term)
{
    (void)term;
    struct edge_clients *office = context;
    office->term = NULL;
    office->is_open = office->is_flowing = false;
    asks_rewind(&office->asks);
}

static void on_poll(void *context, struct instant now)
{
    (void)now;
    struct edge_clients *office = context;
    struct progress *progress = cluster_progress(office->cluster);
    if (office->term && progress->is_serving) {
        if (!office->is_flowing)
            begin_flow(office);
        if (office->is_open && !term_is_silent(office->term))
            asks_send(&office->asks, office->term);
    }
    for (const struct member *member; (member = asks_settle(&office->asks, office->term));)
        announce_member(office, member);
    progress->clients = office->admission->door.count;
    progress->is_draining = office->admission->is_draining;
}

static void *open_office(struct cluster *cluster)
{
    struct edge_clients *office = must_have(malloc(sizeof *office));
    struct world *world = cluster_config(cluster)->world;
    struct admission *admission = world_admission(world);
    *office = (struct edge_clients){
        .cluster = cluster,
        .world = world,
        .admission = admission,
        .uplink = {on_ask, on_input, on_call, on_level, on_ready, on_left, .context = office},
        .asks = {.cluster = cluster, .admission = admission},
        .ledger = {.roll = &admission->roll},
    };
    admission->uplink = &office->uplink;
    return office;
}

static void close_office(void *context)
{
    struct edge_clients *office = context;
    office->admission->uplink = NULL;
    asks_free(&office->asks);
    ledger_free(&office->ledger);
    free(office);
}

const struct office edge_clients_office = {
    .open = open_office,
    .close = close_office,
    .met = on_met,
    .read = on_letter,
    .parted = on_parted,
    .poll = on_poll,
};
