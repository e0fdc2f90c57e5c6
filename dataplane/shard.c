#include "dataplane/shard.h"

#include <sodium.h>
#include <stdlib.h>

#include "dataplane/connection/impairer.h"
#include "dataplane/desk.h"
#include "dataplane/egress.h"
#include "dataplane/reception.h"
#include "dataplane/replication/figures/inspect.h"
#include "dataplane/replication/prep_connections.h"
#include "dataplane/replication/rotation.h"
#include "dataplane/replication/stages.h"
#include "protocol/base/error.h"

enum {
    SLICE = PORT_BURST /* connections served between bursts */
};

struct shard {
    struct shard_config config;
    struct arena arena;
    struct fast_ciphers *ciphers;
    struct connections connections;
    struct handshakes handshakes;
    struct rotation rotation;
    struct throttle throttle;
    struct replicator replicator;
    struct reception reception;
    struct egress egress;
    uint64_t call_end; /* when the pass began */
    bool some_ended;
    bool port_is_behind;
    bool shutting_down;
    _Atomic uint32_t connection_count;
    bool was_busy, has_answered, has_passed; /* in the last turn */
    struct meters meters;
    struct desk desk;
};

/* Creation ------------------------------------------------------------------------------------ */

static void share_out(struct shard *shard, uint8_t *region)
{
    struct arena *arena = &shard->arena;
    *arena = (struct arena){.region = region};
    connections_init(&shard->connections, &shard->config, shard->ciphers, arena);
    handshakes_init(&shard->handshakes, &shard->connections, arena);
    rotation_init(&shard->rotation, shard->connections.capacity,
                  model_tick_us(&shard->config.model), arena);
    replicator_init(&shard->replicator, &shard->connections, &shard->meters, arena);
    shard->reception = (struct reception){&shard->connections, &shard->handshakes, &shard->rotation,
                                          .replicator = &shard->replicator};
    shard->egress = egress_unlimited();
}

struct shard *shard_create(const struct shard_config *config, struct throng_error *error)
{
    struct shard *shard = aligned_alloc(_Alignof(struct shard), sizeof *shard);
    if (!shard) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    memset(shard, 0, sizeof *shard);
    shard->config = *config;
    desk_init(&shard->desk, config->index);
    shard->ciphers = fast_ciphers_create();
    if (shard->ciphers) {
        share_out(shard, NULL);
        share_out(shard, memory_reserve(shard->arena.used));
    }
    if (shard->arena.region)
        return shard;

    error_set(error, THRONG_NO_MEMORY,
              "shard %u cannot reserve its %zu MiB; lower max_connections, "
              "channels_per_connection or calls_per_connection",
              config->index, shard->arena.used >> 20);
    shard_destroy(shard);
    return NULL;
}

void shard_destroy(struct shard *shard)
{
    if (!shard)
        return;
    memory_release(shard->arena.region, shard->arena.used);
    if (shard->ciphers)
        fast_ciphers_destroy(shard->ciphers);
    free(shard->desk.impairer);
    sodium_memzero(shard, sizeof *shard);
    free(shard);
}

/* Mail ---------------------------------------------------------------------------------------- */

/* No actor has existed yet, so the streams are empty. */
static void tell_world_id(struct shard *shard, uint64_t world_id, uint64_t now_us)
{
    uint8_t entry[1 + sizeof world_id];
    put_u64(put_u8(entry, RELIABLE_WORLD), world_id);
    for (uint32_t slot = 0; slot < shard->connections.slots_touched; slot++) {
        struct connection *connection = &shard->connections.slots[slot];
        if (connection->state != CONNECTION_ACCEPTED && connection->state != CONNECTION_LINKED)
            continue;
        struct tick tick = tick_of(&shard->replicator, NULL, connection, now_us);
        if (!reliable_put(&tick, &(struct piece){entry, sizeof entry}, 1, NULL, 0))
            reliable_overflow(&shard->replicator, connection);
    }
}

static void take_mail(struct shard *shard, const struct mail *mail, uint64_t now_us)
{
    if (mail->type == MAIL_REALM) {
        shard->config.realm = mail->realm;
        return;
    }
    if (mail->type == MAIL_WORLD) {
        tell_world_id(shard, mail->world_id, now_us);
        return;
    }
    if (mail->type == MAIL_MODEL) {
        shard->config.model = mail->model;
        replicator_take_model(&shard->replicator, &mail->model);
        return;
    }
    struct connection *connection = connection_by_id(&shard->connections, mail->connection_id);
    if (!connection)
        return;
    if (mail->type == MAIL_KICK) {
        connection_dismiss(&shard->connections, connection, mail);
    } else if (mail->type == MAIL_PAUSE || mail->type == MAIL_UNPAUSE) {
        shard->connections.intakes[connection_slot(connection)].is_paused =
            mail->type == MAIL_PAUSE;
    } else if (mail->type == MAIL_DENY || mail->first_call < shard->call_end) {
        /* A grant that waited for room in the ring may be owed calls that are gone. */
        connection_end(connection, THRONG_DISCONNECT_DENIED);
    } else if (connection->state == CONNECTION_ASKING) {
        replicator_add(&shard->replicator, connection_slot(connection), mail, now_us);
        connection_accept(&shard->connections, connection, now_us);
    }
}

/* All of it, so that a connection that control has ended sees nothing of a later snapshot. */
static bool read_mail(struct shard *shard, uint64_t now_us)
{
    struct ring *ring = &shard->config.mailbox->to_shard;
    uint32_t count = 0;
    for (const struct mail *mail; count < ring_most_mails(ring) && (mail = ring_peek(ring));
         count++) {
        take_mail(shard, mail, now_us);
        ring_pop(ring);
    }
    return count;
}

/* The pass ------------------------------------------------------------------------------------ */

static void serve_connection(struct shard *shard, const struct snapshot *snapshot, uint64_t now_us)
{
    struct rotation *rotation = &shard->rotation;
    struct connection *connection = &shard->connections.slots[rotation_peek(rotation, 0)];
    bool has_turn = rotation_step(rotation);

    if (UNLIKELY(!connection_tend(&shard->connections, connection, now_us))) {
        shard->some_ended = true;
        return;
    }
    if (UNLIKELY(connection->state == CONNECTION_ASKING))
        return;
    server_replicate_actors(&shard->replicator, snapshot, connection, rotation, has_turn, now_us);
    if (LIKELY(connection->state < CONNECTION_ENDING))
        replicator_keep_alive(&shard->replicator, connection, now_us);
}

static bool reap(void *context, uint32_t slot)
{
    struct shard *shard = context;
    struct connection *connection = &shard->connections.slots[slot];
    if (connection->state != CONNECTION_ENDED)
        return false;
    replicator_remove(&shard->replicator, slot);
    /* While shutting down, control may no longer be reading its mail. */
    return connection_free(&shard->connections, connection) || shard->shutting_down;
}

static bool begin_pass(struct shard *shard, const struct snapshot *snapshot, uint64_t now_us)
{
    struct rotation *rotation = &shard->rotation;
    if (!rotation_is_due(rotation, &shard->replicator.timeline, now_us) &&
        !(shard->shutting_down && rotation->count))
        return false;
    uint32_t all =
        atomic_load_explicit(&shard->config.mailbox->all_connections, memory_order_relaxed);
    rotation_begin(rotation, prep_connections(&shard->throttle, &shard->config.model,
                                              rotation->count, all, now_us));
    egress_begin_pass(
        &shard->egress, &shard->config.model,
        atomic_load_explicit(&shard->config.port->link_bits_per_s, memory_order_relaxed),
        rotation->count / (double)max_u64(max_u64(all, rotation->count), 1), now_us);
    tally_begin_pass(&shard->replicator.tally, rotation->quota, rotation->pass);
    shard->call_end = snapshot->call_end;
    counter_add(&shard->config.port->counters, COUNTER_PASSES, 1);
    return true;
}

static void finish_pass(struct shard *shard, uint64_t now_us)
{
    shard->has_passed = true;
    counter_add(&shard->config.port->counters, COUNTER_EGRESS_WAITS, shard->egress.has_waited);
    lateness_finish_pass(&shard->replicator.tolerance.late,
                         shard->egress.has_waited ? 0 : now_us - shard->egress.pass_began_us,
                         shard->rotation.tick_us);
    egress_finish_pass(&shard->egress, shard->rotation.length, shard->rotation.tick_us, now_us);
    shard->replicator.allowance.most_bytes_per_s = shard->egress.cap_bytes_per_s;
    shard->reception.acks_at_once = egress_is_short(&shard->egress);

    atomic_store_explicit(&shard->config.mailbox->calls_passed, shard->call_end,
                          memory_order_release);
    atomic_store_explicit(&shard->config.mailbox->deep_wanted, shard->replicator.deep_wanted,
                          memory_order_relaxed);
    rotation_finish(&shard->rotation);
    if (shard->some_ended)
        rotation_prune(&shard->rotation, reap, shard);
    shard->some_ended = false;
    rotation_tidy(&shard->rotation, replicator_place_key, &shard->replicator);
}

/* Returns whether it did anything. A pass is held, not cut, or the same connections would miss out.
 */
static bool serve_slice(struct shard *shard, const struct snapshot *snapshot, uint64_t now_us)
{
    struct rotation *rotation = &shard->rotation;
    struct port *port = shard->config.port;
    if (!rotation_left(rotation) && !begin_pass(shard, snapshot, now_us))
        return false;
    /* What is left of the port's backlog is for handshakes and acks. */
    if (UNLIKELY(shard->port_is_behind) && rotation_left(rotation))
        return true;

    uint64_t allowed = egress_refill(&shard->egress, shard->connections.sent_bytes, now_us);
    for (uint32_t done = 0; done < SLICE && rotation_left(rotation); done++) {
        if (UNLIKELY(shard->connections.sent_bytes >= allowed) && !shard->shutting_down) {
            shard->egress.has_waited = true;
            return done;
        }
        if (UNLIKELY(!port->ops->reserve(port)))
            return true;
        serve_connection(shard, snapshot, now_us);
    }
    shard->reception.pass_waits = rotation_left(rotation);
    if (!rotation_left(rotation))
        finish_pass(shard, now_us);
    return true;
}

static void meter_pass(struct shard *shard, uint64_t now_us)
{
    struct meters *meters = &shard->meters;
    histogram_add(&meters->passes, now_us - shard->egress.pass_began_us, 1);
    meter_set(&meters->passed_us, now_us);
    meter_set(&meters->frame, shard->replicator.timeline.newest);
    inspect_pools(&shard->replicator);
    shard->has_passed = false;
}

/* A turn reads no clock, so the next one says how long it took. No sleep follows a busy one. */
static void meter_turn(struct shard *shard, const struct snapshot *snapshot, uint64_t now_us)
{
    struct meters *meters = &shard->meters;
    uint64_t took_us = now_us - meter_read(&meters->polled_us);
    meter_set(&meters->polled_us, now_us);
    if (shard->was_busy)
        meter_add(&meters->busy_us, took_us);
    if (UNLIKELY(shard->has_answered))
        histogram_add(&meters->inquiries, took_us, 1);
    if (shard->has_passed)
        meter_pass(shard, now_us);
    if (timeline_follow(&shard->replicator.timeline, snapshot->frame, now_us))
        meter_set(&meters->frame_us, now_us);
}

bool shard_poll(struct shard *shard, const struct snapshot *snapshot, struct instant now)
{
    struct port *port = shard->config.port;
    lateness_poll(&shard->replicator.tolerance.late, now.us);
    meter_turn(shard, snapshot, now.us);
    if (UNLIKELY(shard->connections.impairer))
        impairer_poll(&shard->connections, now.us);
    /* An inquiry follows all mail that was sent before it, and is timed by a turn of its own. */
    shard->has_answered = !shard->has_answered && desk_has_inquiry(&shard->desk, snapshot->frame);
    bool busy = read_mail(shard, now.us);
    if (UNLIKELY(shard->has_answered)) {
        desk_answer(&shard->desk, &shard->replicator, snapshot, now.us);
        return shard->was_busy = true;
    }
    busy |= reception_poll(&shard->reception, snapshot, now);
    shard->reception.pass_waits = false;
    busy |= serve_slice(shard, snapshot, now.us);
    handshakes_sweep(&shard->handshakes, now.us);
    bool flushed = port->ops->flush(port, now.us);
    shard->port_is_behind = !flushed && !port->only_relayed;
    busy |= !flushed;
    atomic_store_explicit(&shard->connection_count, shard->rotation.count, memory_order_relaxed);
    return shard->was_busy = busy;
}

void shard_shut_down(struct shard *shard)
{
    shard->shutting_down = shard->reception.is_closed = true;
    for (uint32_t i = 0; i < shard->rotation.count; i++)
        connection_end(&shard->connections.slots[shard->rotation.slots[i]],
                       THRONG_DISCONNECT_SHUTDOWN);
}

struct port *shard_port(const struct shard *shard)
{
    return shard->config.port;
}

uint32_t shard_connection_count(const struct shard *shard)
{
    return atomic_load_explicit(&shard->connection_count, memory_order_relaxed);
}

const struct counters *shard_counters(const struct shard *shard)
{
    return &shard->config.port->counters;
}

const struct meters *shard_meters(const struct shard *shard)
{
    return &shard->meters;
}

struct spending shard_class_spending(const struct shard *shard, uint32_t cls)
{
    return tally_of_class(&shard->replicator.tally, cls);
}

struct spending shard_property_spending(const struct shard *shard, uint32_t cls, uint32_t property)
{
    return tally_of_property(&shard->replicator.tally, cls, property);
}

const struct reply *shard_inquire(struct shard *shard, const struct inquiry *inquiry,
                                  uint64_t *ticket, uint64_t now_us)
{
    return desk_inquire(&shard->desk, inquiry, ticket, now_us);
}

size_t shard_reserved_bytes(const struct shard *shard)
{
    return sizeof *shard + shard->arena.used;
}
