#include "tests/sim/rig/wiretap.h"

#include "protocol/base/buffer.h"
#include "protocol/link/clock.h"
#include "protocol/link/dialer.h"
#include "protocol/link/link.h"

/* A dialer with the client's token and seed comes to the client's keys. */
static struct tap {
    _Alignas(CIPHER_KEY_ALIGN) uint8_t key[CIPHER_PORTABLE_KEY_BYTES];
    bool dialled;
    struct dialer dialer;
    struct link link;
    struct buffer payloads;
} taps[RIG_PLAYERS];

static struct tap *tap_of(const struct player *player)
{
    return &taps[player - player->rig->players];
}

static void dial(struct tap *tap, const struct player *player)
{
    struct token token;
    struct random random = {0};
    cr_assert(token_read(player->token, sizeof player->token, &token, NULL));
    memcpy(random.seed, player->seed, sizeof random.seed);
    dialer_init(&tap->dialer, &token,
                player->options.without_aes ? 1U << CIPHER_CHACHA20_POLY1305
                                            : cipher_portable_set(),
                &random);
    tap->dialled = true;
}

static void follow_handshake(struct tap *tap, struct packet *packet, uint64_t now_us)
{
    if (!dialer_receive(&tap->dialer, packet->data, packet->size, now_us) ||
        tap->dialer.stage != DIALER_AGREED)
        return;
    tap->link.cipher = cipher_portable(tap->dialer.welcome.cipher);
    tap->link.cipher->expand(tap->link.cipher, tap->key, tap->dialer.keys.to_client);
}

/* All but a CLOCK, which is first or follows the FRAME. */
static bool keep(struct tap *tap, struct reader payload)
{
    struct reader in = payload;
    const uint8_t *clock = in.at;
    struct tag tag = read_tag(&in);
    if (tag.type == MESSAGE_FRAME) {
        read_time(&in);
        clock = in.at;
        tag = read_tag(&in);
    }
    const uint8_t *rest = clock;
    if (tag.type == MESSAGE_CHALLENGE && tag.operand == CLOCK_OPERAND) {
        read_clock(&in);
        rest = in.at;
    }
    return buffer_append(&tap->payloads, payload.at, (size_t)(clock - payload.at)) &&
           buffer_append(&tap->payloads, rest, (size_t)(payload.end - rest));
}

static void on_sent(struct player *player, const uint8_t *data, size_t size)
{
    struct tap *tap = tap_of(player);
    struct packet packet = {.size = size};
    struct reader payload;
    memcpy(packet.data, data, size);
    if (!tap->dialled)
        dial(tap, player);
    if (!is_link_packet(data, size))
        follow_handshake(tap, &packet, player->rig->now.us);
    else if (!tap->link.cipher || !link_open(&tap->link, tap->key, packet.data, size, &payload) ||
             !keep(tap, payload))
        cr_assert_fail("the wiretap cannot read a packet to client %lu", player->id);
}

void wiretap_start(struct rig *rig)
{
    rig->taps.sent = on_sent;
}

void wiretap_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(taps); i++)
        buffer_free(&taps[i].payloads);
    memset(taps, 0, sizeof taps);
}

unsigned wiretap_count(const struct player *player, const char *text)
{
    const struct buffer *payloads = &tap_of(player)->payloads;
    size_t size = strlen(text);
    unsigned count = 0;
    for (size_t at = 0; at + size <= payloads->size; at++)
        count += memcmp(payloads->data + at, text, size) == 0;
    return count;
}

size_t wiretap_bytes(const struct player *player)
{
    return tap_of(player)->payloads.size;
}

void wiretap_forget(const struct player *player)
{
    tap_of(player)->payloads.size = 0;
}
