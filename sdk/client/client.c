/* A client's life: the handshake, then the link, then the goodbyes. */
#include <throng/client.h>

#include <sodium.h>
#include <stdlib.h>

#include "protocol/base/error.h"
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"
#include "sdk/client/outbox.h"
#include "sdk/client/scene.h"

struct throng_client {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t seal_key[CIPHER_PORTABLE_KEY_BYTES];
    _Alignas(CIPHER_KEY_ALIGN) uint8_t open_key[CIPHER_PORTABLE_KEY_BYTES];
    struct link link; /* it has a cipher once the dialer has agreed */
    uint64_t heard_us, send_due_us;
    enum throng_client_state state;
    enum throng_disconnect_reason reason;
    unsigned goodbyes_left;
    bool reporting; /* a packet's callbacks are running */
    struct throng_client_callbacks callbacks;
    void *user;
    struct throng_client_stats stats; /* but for what the scene counts */
    struct scene scene;
    struct outbox outbox;
    uint64_t world_id; /* the dialer's, once connected */
    char address[ADDRESS_TEXT_BYTES];
    struct dialer dialer;
};

struct throng_client *throng_client_create(const void *token, size_t token_size,
                                           const struct throng_client_options *options,
                                           struct throng_error *error)
{
    struct token parsed;
    if (!token_read(token, token ? token_size : 0, &parsed, error))
        return NULL;
    struct throng_client *client = aligned_alloc(CIPHER_KEY_ALIGN, sizeof *client);
    if (!client) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    struct throng_client_options chosen = options ? *options : (struct throng_client_options){0};
    *client = (struct throng_client){.callbacks = chosen.callbacks, .user = chosen.user};
    outbox_init(&client->outbox);

    struct random random = random_from_system();
    if (chosen.seed)
        memcpy(random.seed, chosen.seed, sizeof random.seed);
    unsigned ciphers = chosen.without_aes ? 1U << CIPHER_CHACHA20_POLY1305 : cipher_portable_set();
    dialer_init(&client->dialer, &parsed, ciphers, &random);
    address_format(dialer_address(&client->dialer), client->address);
    return client;
}

void throng_client_destroy(struct throng_client *client)
{
    if (!client)
        return;
    scene_free(&client->scene);
    outbox_free(&client->outbox);
    sodium_memzero(client, sizeof *client);
    free(client);
}

/* Ending -------------------------------------------------------------------------------------- */

static void report_end(struct throng_client *client)
{
    if (client->callbacks.disconnected)
        client->callbacks.disconnected(client->user, client->reason);
}

static void end(struct throng_client *client, struct ending ending)
{
    /* An appliance that has sent no challenge knows nothing of this client. */
    bool known = client->dialer.stage != DIALER_REQUESTING && client->dialer.stage != DIALER_FAILED;
    client->goodbyes_left = known && !ending.by_appliance ? GOODBYE_COPIES : 0;
    client->state = THRONG_CLIENT_DISCONNECTED;
    client->reason = ending.reason;
    if (!client->reporting)
        report_end(client);
}

void throng_client_disconnect(struct throng_client *client)
{
    if (client->state != THRONG_CLIENT_DISCONNECTED)
        end(client, (struct ending){.reason = THRONG_DISCONNECT_LEFT});
}

/* The handshake ------------------------------------------------------------------------------- */

static void start_link(struct throng_client *client, uint64_t now_us)
{
    const struct dialer *dialer = &client->dialer;
    const struct cipher *cipher = cipher_portable(dialer->welcome.cipher);
    cipher->expand(cipher, client->seal_key, dialer->keys.to_server);
    cipher->expand(cipher, client->open_key, dialer->keys.to_client);
    client->link = (struct link){.connection_id = dialer->welcome.connection_id, .cipher = cipher};
    client->heard_us = now_us;
}

static void follow_dialer(struct throng_client *client, uint64_t now_us)
{
    address_format(dialer_address(&client->dialer), client->address);
    if (client->dialer.stage == DIALER_AGREED)
        start_link(client, now_us);
    else if (client->dialer.stage == DIALER_FAILED)
        end(client, (struct ending){.reason = client->dialer.reason});
}

static bool receive_handshake(struct throng_client *client, uint8_t *packet, size_t size,
                              uint64_t now_us)
{
    if (client->state != THRONG_CLIENT_CONNECTING ||
        !dialer_receive(&client->dialer, packet, size, now_us))
        return false;
    follow_dialer(client, now_us);
    return true;
}

static size_t send_handshake(struct throng_client *client, uint8_t *out, uint64_t now_us)
{
    size_t size = dialer_send(&client->dialer, out, now_us);
    follow_dialer(client, now_us);
    return size;
}

/* The link ------------------------------------------------------------------------------------ */

/* A callback may disconnect the client. Its own callback then waits, so as to be the last. */
static void report_packet(struct throng_client *client)
{
    client->reporting = true;
    if (client->state == THRONG_CLIENT_CONNECTING) {
        client->state = THRONG_CLIENT_CONNECTED;
        client->world_id = client->dialer.welcome.world_id;
        if (client->callbacks.connected)
            client->callbacks.connected(client->user);
    }
    journal_report(&client->scene.journal, &client->scene.replicas, &client->callbacks,
                   client->user);
    client->reporting = false;
    if (client->state == THRONG_CLIENT_DISCONNECTED)
        report_end(client);
}

static bool receive_link(struct throng_client *client, uint8_t *packet, size_t size,
                         uint64_t now_us)
{
    struct link *link = &client->link;
    struct reader payload;
    if (!link->cipher || link_packet_sequence(link, packet) <= link->received.newest ||
        !link_open(link, client->open_key, packet, size, &payload))
        return false;

    client->heard_us = now_us;
    client->send_due_us = 0;
    client->stats.payload_bytes += reader_left(&payload);
    struct ending ending = scene_apply(&client->scene, payload, client->outbox.stream.sent);
    stream_confirm(&client->outbox.stream, client->scene.fragments_delivered, now_us);
    if (ending.reason)
        end(client, ending);
    else
        report_packet(client);
    return !ending.reason || ending.by_appliance;
}

static size_t seal(struct throng_client *client, uint8_t *packet, const uint8_t *payload_end)
{
    size_t payload_size = (size_t)(payload_end - packet) - LINK_HEADER_BYTES;
    return link_seal(&client->link, client->seal_key, packet, payload_size);
}

static size_t send_link(struct throng_client *client, uint8_t *out, uint64_t now_us)
{
    if (!outbox_poll(&client->outbox, now_us) && now_us < client->send_due_us)
        return 0;
    client->send_due_us = now_us + KEEP_ALIVE_US;
    uint8_t *payload = out + LINK_HEADER_BYTES, *at = payload;
    if (client->link.received.newest)
        at = put_ack(at, &client->link);
    if (client->scene.inbox.taken)
        at = put_tag(at, MESSAGE_TAKEN, client->scene.inbox.taken);
    return seal(client, out,
                outbox_write(&client->outbox, at, payload + MAX_PAYLOAD_BYTES, now_us));
}

static size_t send_goodbye(struct throng_client *client, uint8_t *out)
{
    if (!client->goodbyes_left)
        return 0;
    client->goodbyes_left--;
    if (!client->link.cipher)
        return dialer_write_goodbye(&client->dialer, out);
    return seal(client, out, put_tag(out + LINK_HEADER_BYTES, MESSAGE_BYE, client->reason));
}

static void check_silence(struct throng_client *client, uint64_t now_us)
{
    if (client->state == THRONG_CLIENT_DISCONNECTED || !client->link.cipher ||
        !dialer_timed_out(&client->dialer, client->heard_us, now_us))
        return;
    bool answered = client->state == THRONG_CLIENT_CONNECTED;
    end(client, (struct ending){.reason = answered ? THRONG_DISCONNECT_TIMED_OUT
                                                   : THRONG_DISCONNECT_NO_ANSWER});
}

/* Datagrams ----------------------------------------------------------------------------------- */

void throng_client_receive(struct throng_client *client, const void *data, size_t size,
                           uint64_t now_us)
{
    assert(!client->reporting);
    uint8_t packet[MAX_DATAGRAM_BYTES];
    bool taken = false;
    if (client->state != THRONG_CLIENT_DISCONNECTED && size <= sizeof packet) {
        put_bytes(packet, data, size);
        taken = is_link_packet(packet, size) ? receive_link(client, packet, size, now_us)
                                             : receive_handshake(client, packet, size, now_us);
    }
    client->stats.packets_received += taken;
    client->stats.packets_dropped += !taken;
}

size_t throng_client_send(struct throng_client *client, uint8_t out[THRONG_MAX_DATAGRAM_BYTES],
                          uint64_t now_us)
{
    check_silence(client, now_us);
    size_t size = client->state == THRONG_CLIENT_DISCONNECTED ? send_goodbye(client, out)
                  : client->link.cipher                       ? send_link(client, out, now_us)
                                                              : send_handshake(client, out, now_us);
    client->stats.packets_sent += size != 0;
    return size;
}

/* To the simulation --------------------------------------------------------------------------- */

static bool check_connected(const struct throng_client *client, struct throng_error *error)
{
    if (client->state == THRONG_CLIENT_CONNECTING)
        return FAIL(error, THRONG_IO, "the client is not connected yet");
    return client->state == THRONG_CLIENT_CONNECTED ||
           FAIL(error, THRONG_IO, "the client is not connected any more: %s",
                throng_disconnect_reason_name(client->reason));
}

static enum throng_status pass_on(const struct throng_error *failure, struct throng_error *error)
{
    if (error)
        *error = *failure;
    return failure->status;
}

enum throng_status throng_client_call(struct throng_client *client,
                                      const struct throng_replica *replica, int rpc,
                                      const struct throng_value *args, size_t count,
                                      struct throng_error *error)
{
    struct throng_error failure;
    bool queued = check_connected(client, &failure) &&
                  (replica || FAIL(&failure, THRONG_INVALID, "a call needs a replica")) &&
                  outbox_call(&client->outbox, replica, rpc, args, count, &failure);
    return queued ? THRONG_OK : pass_on(&failure, error);
}

enum throng_status throng_client_input(struct throng_client *client, const void *data, size_t size,
                                       struct throng_error *error)
{
    struct throng_error failure;
    bool queued =
        check_connected(client, &failure) && outbox_input(&client->outbox, data, size, &failure);
    return queued ? THRONG_OK : pass_on(&failure, error);
}

/* Reading ------------------------------------------------------------------------------------- */

const char *throng_client_server_address(const struct throng_client *client)
{
    return client->address;
}

enum throng_client_state throng_client_state(const struct throng_client *client)
{
    return client->state;
}

enum throng_disconnect_reason throng_client_reason(const struct throng_client *client)
{
    return client->reason;
}

struct throng_client_stats throng_client_stats(const struct throng_client *client)
{
    struct throng_client_stats stats = client->stats;
    stats.frame = client->scene.frame;
    stats.records = client->scene.records;
    return stats;
}

uint64_t throng_client_world_id(const struct throng_client *client)
{
    return client->world_id;
}

size_t throng_client_replica_count(const struct throng_client *client)
{
    return client->scene.replicas.slot_by_guid.count;
}

struct throng_replica *throng_client_find(const struct throng_client *client, uint64_t guid)
{
    return replicas_find(&client->scene.replicas, guid);
}

struct throng_replica *throng_client_next(const struct throng_client *client,
                                          const struct throng_replica *previous)
{
    return replicas_from(&client->scene.replicas, previous ? previous->slot + 1U : 0);
}
