#include "bench/swarm/junk.h"

#include <stdlib.h>

#include "bench/dice.h"
#include "bench/host.h"
#include "protocol/link/link.h"
#include "protocol/netcode/packet.h"

enum {
    BACKLOG_US = 100 * US_PER_MS,
    NOISE_BYTES = 1 << 14,
    CONNECTION_ID_END = 8, /* in a link packet */
};

enum take {
    TAKE_REQUEST,
    TAKE_RESPONSE,
    TAKE_LINK,
    TAKES,
};

struct recording {
    size_t size;
    uint8_t data[MAX_DATAGRAM_BYTES];
};

/*
 * The link packet that is replayed is the last but one. The appliance may have dropped the last
 * unread, and a copy would then be no replay but a client that has moved.
 */
struct tape {
    struct recording takes[TAKES], last_link;
};

struct junk {
    uint32_t clients, per_s;
    struct tape *tapes; /* by client */
    struct dice dice;
    uint64_t began_us, done; /* sent, or given up */
    uint64_t sent;
    uint8_t noise[NOISE_BYTES + MAX_DATAGRAM_BYTES];
};

struct junk *junk_create(uint32_t clients, uint32_t per_s, uint64_t seed)
{
    struct junk *junk = host_allocate(1, sizeof *junk);
    junk->clients = clients;
    junk->per_s = per_s;
    junk->tapes = host_allocate(clients, sizeof *junk->tapes);
    junk->dice = dice_from_seed(seed, DICE_JUNK);
    for (size_t at = 0; at < sizeof junk->noise; at++)
        junk->noise[at] = (uint8_t)dice_u64(&junk->dice);
    return junk;
}

void junk_destroy(struct junk *junk)
{
    if (!junk)
        return;
    free(junk->tapes);
    free(junk);
}

static void keep(struct recording *recording, const uint8_t *data, size_t size)
{
    recording->size = size;
    memcpy(recording->data, data, size);
}

void junk_overhear(struct junk *junk, uint32_t client, const uint8_t *data, size_t size)
{
    if (client >= junk->clients)
        return;
    struct tape *tape = &junk->tapes[client];
    struct netcode_packet packet;
    if (is_link_packet(data, size)) {
        if (tape->last_link.size)
            keep(&tape->takes[TAKE_LINK], tape->last_link.data, tape->last_link.size);
        else
            keep(&tape->takes[TAKE_LINK], data, size);
        keep(&tape->last_link, data, size);
    } else if (!netcode_peek(data, size, &packet)) {
        keep(&tape->takes[TAKE_REQUEST], data, size);
    } else if (packet.type == NETCODE_RESPONSE) {
        keep(&tape->takes[TAKE_RESPONSE], data, size);
    }
}

/* Each kind ----------------------------------------------------------------------------------- */

/* Of any size. Half begin as a link packet of a real connection, and so get as far as its key. */
static const struct recording *make_noise(struct junk *junk, const struct tape *tape,
                                          struct recording *room)
{
    keep(room, junk->noise + dice_below(&junk->dice, NOISE_BYTES),
         1 + dice_below(&junk->dice, MAX_DATAGRAM_BYTES));
    if (dice_below(&junk->dice, 2)) {
        const uint8_t *real = tape->last_link.data;
        memcpy(room->data, real, CONNECTION_ID_END);
        put_u32(room->data + CONNECTION_ID_END,
                (uint32_t)link_packet_sequence(&(struct link){0}, real) + 1);
    }
    return room;
}

/* All that is in the clear is right, and no two tokens have the same nonce or tag. */
static const struct recording *forge_request(struct junk *junk, const struct tape *tape,
                                             struct recording *room)
{
    (void)tape;
    keep(room, junk->tapes[0].takes[TAKE_REQUEST].data, NETCODE_REQUEST_BYTES);
    uint8_t *end = room->data + NETCODE_REQUEST_BYTES;
    put_u64(end - TOKEN_SEALED_BYTES - TOKEN_NONCE_BYTES, dice_u64(&junk->dice));
    put_u64(end - MAC_BYTES, dice_u64(&junk->dice));
    return room;
}

static const struct recording *replay(struct junk *junk, const struct tape *tape,
                                      struct recording *room)
{
    (void)room;
    return &tape->takes[dice_below(&junk->dice, TAKES)];
}

static bool send_one(struct junk *junk, struct wire *wire)
{
    static const struct recording *(*const kinds[])(struct junk *, const struct tape *,
                                                    struct recording *) = {
        make_noise,
        forge_request,
        replay,
    };
    uint32_t client = dice_below(&junk->dice, junk->clients);
    uint32_t sender = dice_below(&junk->dice, 2)
                          ? wire_stranger(client, dice_below(&junk->dice, WIRE_STRANGERS))
                          : client;
    struct recording room;
    const struct recording *packet =
        kinds[junk->sent % COUNT_OF(kinds)](junk, &junk->tapes[client], &room);
    return wire->send(wire, sender, packet->data, packet->size);
}

uint32_t junk_send(struct junk *junk, struct wire *wire, uint64_t now_us)
{
    if (!junk->began_us)
        junk->began_us = now_us;
    uint64_t due = (now_us - junk->began_us) * junk->per_s / US_PER_S;
    uint64_t backlog = 1 + (uint64_t)junk->per_s * BACKLOG_US / US_PER_S;
    junk->done = max_u64(junk->done, due - min_u64(due, backlog));
    uint32_t count = 0;
    for (; count < JUNK_BURST && junk->done < due && send_one(junk, wire); count++) {
        junk->done++;
        junk->sent++;
    }
    return count;
}
