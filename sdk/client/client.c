/* A client's life: the handshake, then the link, then the goodbyes. */
#include "sdk/client/client.h"

#include <sodium.h>
#include <stdlib.h>

#include "protocol/base/error.h"
#include "sdk/client/report.h"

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
    *client = (struct throng_client){
        .scene = {.callbacks = chosen.callbacks,
                  .user = chosen.user,
                  .stages.manual = chosen.manual_ready},
    };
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
    if (client->scene.callbacks.disconnected)
        client->scene.callbacks.disconnected(client->scene.user, client->reason);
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
    if (!client->scene.stages.manual)
        client->scene.stages.level_entries = client->scene.levels.entries;
    client->heard_us = now_us;
}

static void follow_dialer(struct throng_client *client, uint64_t now_us)
{
    address_format(dialer_address(&client->dialer), client->address);
    memcpy(client->scene.refusal, client->dialer.refusal, sizeof client->scene.refusal);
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
static void report(struct throng_client *client)
{
    client->reporting = true;
    if (client->state == THRONG_CLIENT_CONNECTING) {
        client->state = THRONG_CLIENT_CONNECTED;
        client->world_id = client->dialer.welcome.world_id;
        if (client->scene.callbacks.connected)
            client->scene.callbacks.connected(client->scene.user);
    }
    if (!report_all(&client->scene) && client->state == THRONG_CLIENT_CONNECTED)
        end(client, (struct ending){.reason = THRONG_DISCONNECT_OVERFLOW});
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
        report(client);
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
        at = put_ack(at, &client->link, client->heard_us, now_us);
    if (client->scene.reliable.taken)
        at = put_tag(at, MESSAGE_TAKEN, client->scene.reliable.taken);
    if (client->scene.bulk.taken)
        at = put_tag(at, MESSAGE_BULK, client->scene.bulk.taken);
    if (client->scene.challenge)
        at = put_u64(put_tag(at, MESSAGE_ANSWER, 0), client->scene.challenge);
    client->scene.challenge = 0;
    at = stages_write(&client->scene.stages, at);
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
    if (UNLIKELY(client->scene.review_due) && client->state == THRONG_CLIENT_CONNECTED &&
        !client->reporting)
        report(client);
    size_t size = client->state == THRONG_CLIENT_DISCONNECTED ? send_goodbye(client, out)
                  : client->link.cipher                       ? send_link(client, out, now_us)
                                                              : send_handshake(client, out, now_us);
    client->stats.packets_sent += size != 0;
    return size;
}
