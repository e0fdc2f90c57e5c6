#include "bench/swarm/full.h"

#include <math.h>
#include <stdlib.h>

#include "bench/host.h"
#include "protocol/base/buffer.h"
#include "protocol/link/link.h"

enum {
    AUDIT_EVERY_FRAMES = 8,
    MOST_UNACKED = 16, /* client.h's rule */
};

/* The class's properties are in the order that the simulation gave them. */
static struct sighting sight(const struct throng_replica *replica)
{
    struct throng_value position = throng_replica_get(replica, POSE_POSITION);
    struct pose pose = {
        .x_cm = (int32_t)lrint(position.as.vector[0] * CM_PER_M),
        .y_cm = (int32_t)lrint(position.as.vector[1] * CM_PER_M),
        .z_cm = (int32_t)lrint(position.as.vector[2] * CM_PER_M),
        .yaw = (uint8_t)lrint(throng_replica_get(replica, POSE_YAW).as.real / DEGREES_PER_YAW),
        .health = (uint8_t)throng_replica_get(replica, POSE_HEALTH).as.natural,
    };
    return (struct sighting){throng_replica_guid(replica), throng_replica_frame(replica), pose};
}

/* A replica's user pointer holds the frame that it was last seen with. */
static void on_spawned(void *user, struct throng_replica *replica)
{
    struct full *full = user;
    struct sighting sighting = sight(replica);
    checker_sight(full->checker, &full->witness, &sighting,
                  (uintptr_t)throng_replica_user(replica));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced */
    throng_replica_set_user(replica, (void *)(uintptr_t)sighting.frame);
}

static void on_updated(void *user, struct throng_replica *replica, const uint16_t *properties,
                       size_t count)
{
    (void)properties, (void)count;
    on_spawned(user, replica);
}

static void on_despawned(void *user, struct throng_replica *replica,
                         enum throng_despawn_reason reason)
{
    struct full *full = user;
    (void)reason;
    witness_note_despawn(&full->witness, throng_replica_guid(replica), full->now_us);
}

struct full *full_create(uint32_t player, const uint8_t token[THRONG_TOKEN_BYTES],
                         const struct record *record, struct checker *checker,
                         struct random *random)
{
    struct full *full = host_allocate(1, sizeof *full);
    full->witness.player = player;
    full->record = record;
    full->checker = checker;
    struct random own = random_split(random);
    struct throng_client_options options = {
        .callbacks = {.spawned = on_spawned, .updated = on_updated, .despawned = on_despawned},
        .user = full,
        .seed = own.seed,
    };
    full->client = host_must(throng_client_create(token, THRONG_TOKEN_BYTES, &options, NULL));
    return full;
}

void full_destroy(struct full *full)
{
    if (!full)
        return;
    throng_client_destroy(full->client);
    free(full->sightings);
    free(full);
}

static void refresh(struct full *full)
{
    full->standing =
        (struct standing){throng_client_state(full->client), throng_client_reason(full->client),
                          throng_client_stats(full->client).frame};
}

bool full_receive(struct full *full, const uint8_t *data, size_t size, uint64_t now_us)
{
    uint64_t applied = throng_client_stats(full->client).packets_received;
    full->now_us = now_us;
    full->unacked++;
    throng_client_receive(full->client, data, size, now_us);
    refresh(full);
    if (!is_link_packet(data, size))
        return true;
    if (throng_client_stats(full->client).packets_received == applied)
        return full->standing.state == THRONG_CLIENT_DISCONNECTED;

    /* A gap shows every loss on the way here, also those that the swarm did not cause. */
    uint32_t sequence = (uint32_t)link_packet_sequence(&(struct link){0}, data);
    if (sequence != full->sequence + 1)
        witness_note_loss(&full->witness, now_us);
    full->sequence = sequence;
    witness_note_frame(&full->witness, full->record, full->standing.frame, now_us);
    return true;
}

bool full_must_send(const struct full *full)
{
    return full->unacked >= MOST_UNACKED;
}

size_t full_send(struct full *full, uint8_t out[THRONG_MAX_DATAGRAM_BYTES], uint64_t now_us)
{
    size_t size = throng_client_send(full->client, out, now_us);
    full->unacked = 0;
    refresh(full);
    return size;
}

static size_t sight_all(struct full *full)
{
    size_t count = throng_client_replica_count(full->client);
    full->sightings = host_must(array_grow(full->sightings, &full->sighting_capacity,
                                           (uint32_t)count + 1, sizeof *full->sightings));
    const struct throng_replica *replica = NULL;
    for (size_t i = 0; i < count; i++) {
        replica = throng_client_next(full->client, replica);
        full->sightings[i] = sight(replica);
    }
    return count;
}

void full_audit(struct full *full)
{
    if (full->standing.frame < full->audit_due || !checker_can_audit(full->checker, &full->witness))
        return;
    full->audit_due = full->standing.frame + AUDIT_EVERY_FRAMES;
    size_t count = sight_all(full);
    checker_audit(full->checker, &full->witness, full->sightings, count);
}

bool full_is_settled(struct full *full, bool final)
{
    size_t count = sight_all(full);
    return checker_is_settled(full->checker, &full->witness, full->sightings, count, final);
}
