/* A client's life: the handshake, then the link, then the goodbyes. */
#include "sdk/client/client.h"

#include <inttypes.h>
#include <sodium.h>

#include "protocol/base/abi.h"
#include "protocol/base/logger.h"
#include "sdk/client/report.h"

static struct throng_client *make_client(const struct throng_client_options *options,
                                         struct throng_error *error)
{
    struct throng_client *client;
    uint8_t *block = allocate(&options->allocator, sizeof *client + CIPHER_KEY_ALIGN - 1);
    if (!block) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    client = (struct throng_client *)(block + -(uintptr_t)block % CIPHER_KEY_ALIGN);
    *client = (struct throng_client){
        .allocator = options->allocator, .logger = options->logger, .block = block};
    scene_init(&client->scene, options, &client->allocator);
    outbox_init(&client->outbox, &client->allocator);
    return client;
}

struct throng_client *throng_client_create_sized(const void *token, size_t token_size,
                                                 const struct throng_client_options *options,
                                                 struct throng_abi abi, struct throng_error *error)
{
    struct token parsed;
    struct throng_client_options chosen;
    struct timing timing;
    if (!abi_read_options(&chosen, throng_client_abi(), options, abi, error) ||
        !timing_init(&timing, &chosen, error) ||
        !token_read(token, token ? token_size : 0, &parsed, error) || !random_start(error))
        return NULL;
    struct throng_client *client = make_client(&chosen, error);
    if (!client)
        return NULL;
    client->timing = timing;

    struct random random = random_from_system();
    if (chosen.seed)
        memcpy(random.seed, chosen.seed, sizeof random.seed);
    unsigned ciphers = chosen.without_aes ? 1U << CIPHER_CHACHA20_POLY1305 : cipher_portable_set();
    dialer_init(&client->dialer, &parsed, ciphers, &random);
    address_format(dialer_address(&client->dialer), client->address);
    return client;
}

bool client_may(const struct throng_client *client, const char *what, struct throng_error *error)
{
    if (LIKELY(!client->reporting))
        return true;
    logger_say(&client->logger, THRONG_LOG_ERROR, "a callback cannot %s", what);
    return FAIL(error, THRONG_INVALID, "a callback cannot %s", what);
}

enum throng_status throng_client_destroy(struct throng_client *client)
{
    if (!client)
        return THRONG_OK;
    if (!client_may(client, "destroy its client", NULL))
        return THRONG_INVALID;
    if (client->has_socket) {
        logger_say(&client->logger, THRONG_LOG_ERROR,
                   "close a client's socket before destroying it");
        return THRONG_INVALID;
    }
    scene_free(&client->scene);
    outbox_free(&client->outbox);
    struct throng_allocator allocator = client->allocator;
    void *block = client->block;
    sodium_memzero(client, sizeof *client);
    deallocate(&allocator, block);
    return THRONG_OK;
}

/* Ending -------------------------------------------------------------------------------------- */

static void report_end(struct throng_client *client)
{
    /* The appliance tells a stranger nothing, so all that can be said is where to look. */
    const char *detail = client->reason == THRONG_DISCONNECT_NO_ANSWER
                             ? "the appliance cannot be reached, or the token is spent or has the "
                               "wrong key, protocol id or address"
                             : client->scene.refusal;
    logger_say(&client->logger,
               client->reason == THRONG_DISCONNECT_LEFT ? THRONG_LOG_INFO : THRONG_LOG_ERROR,
               "the connection to %s has ended: %s%s%s", client->address,
               throng_disconnect_reason_name(client->reason), *detail ? ": " : "", detail);
    client->reporting = true;
    if (client->scene.callbacks.disconnected)
        client->scene.callbacks.disconnected(client->scene.user, client->reason);
    client->reporting = false;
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
    if (client && client->state != THRONG_CLIENT_DISCONNECTED)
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
    char address[ADDRESS_TEXT_BYTES] = "";
    if (strcmp(address_format(dialer_address(&client->dialer), address), client->address) != 0)
        logger_say(&client->logger, THRONG_LOG_WARNING, "%s did not take the client: trying %s",
                   client->address, address);
    memcpy(client->address, address, sizeof address);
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
        logger_say(&client->logger, THRONG_LOG_INFO,
                   "connected to %s, world %016" PRIx64 ", with %s", client->address,
                   client->world_id,
                   client->dialer.welcome.cipher == CIPHER_CHACHA20_POLY1305 ? "ChaCha20-Poly1305"
                                                                             : "AES-256-GCM");
        if (client->scene.callbacks.connected)
            client->scene.callbacks.connected(client->scene.user);
    }
    if (client->scene.adopted_world_id)
        client->world_id = client->scene.adopted_world_id;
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
    uint64_t expected = link->received.newest + 1;
    if (!link->cipher || link_packet_sequence(link, packet) <= link->received.newest ||
        !link_open(link, client->open_key, packet, size, &payload))
        return false;

    client->heard_us = now_us;
    client->send_due_us = 0;
    struct ending ending = scene_apply(&client->scene, payload, client->outbox.stream.sent);
    stream_confirm(&client->outbox.stream, client->scene.fragments_delivered, now_us);
    client->stats.payload_bytes += scene_was_kept_alive(&client->scene) ? 0 : reader_left(&payload);
    if (ending.reason) {
        end(client, ending);
        return ending.by_appliance;
    }
    timing_hear(&client->timing, &client->scene, link->received.newest - expected, size);
    report(client);
    return true;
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
    at = outbox_write(&client->outbox, at, payload + MAX_PAYLOAD_BYTES, now_us);
    size_t size = seal(client, out, at);
    link_meter_send(&client->timing.meter, client->link.sent, size, now_us);
    return size;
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

enum throng_status throng_client_receive(struct throng_client *client, const void *data,
                                         size_t size, uint64_t now_us)
{
    if (!client || (size && !data) || !client_may(client, "give its client a datagram", NULL))
        return THRONG_INVALID;
    timing_advance(&client->timing, now_us);
    uint8_t packet[MAX_DATAGRAM_BYTES];
    bool taken = false;
    if (client->state != THRONG_CLIENT_DISCONNECTED && size <= sizeof packet) {
        put_bytes(packet, data, size);
        taken = is_link_packet(packet, size) ? receive_link(client, packet, size, now_us)
                                             : receive_handshake(client, packet, size, now_us);
    }
    client->stats.packets_received += taken;
    client->stats.packets_dropped += !taken;
    return THRONG_OK;
}

size_t throng_client_send(struct throng_client *client, uint8_t out[THRONG_MAX_DATAGRAM_BYTES],
                          uint64_t now_us)
{
    if (!client || !out)
        return 0;
    timing_advance(&client->timing, now_us);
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

/* Timeouts need no moment of their own: they are noticed with the next retry or keep-alive. */
uint64_t throng_client_due_us(const struct throng_client *client)
{
    if (!client || client->state == THRONG_CLIENT_DISCONNECTED)
        return client && client->goodbyes_left ? 0 : UINT64_MAX;
    if (!client->link.cipher)
        return client->dialer.send_due_us;
    if (client->scene.review_due && client->state == THRONG_CLIENT_CONNECTED)
        return 0;
    return min_u64(client->send_due_us, outbox_due_us(&client->outbox));
}
