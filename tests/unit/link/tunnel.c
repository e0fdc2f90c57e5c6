/* The tunnel of a TCP feed, with no socket. */
#include "protocol/tunnel/tunnel.h"
#include "tests/criterion.h"

#include <errno.h>
#include <sodium.h>

#include "protocol/base/bytes.h"
#include "protocol/base/random.h"
#include "protocol/tunnel/conduit.h"
#include "protocol/tunnel/handshake.h"

enum {
    ANSWER_AT = TUNNEL_CALL_BYTES,
    PROOF_AT = ANSWER_AT + TUNNEL_ANSWER_BYTES,
    HANDSHAKE_BYTES = PROOF_AT + TUNNEL_PROOF_BYTES,
    NO_BIT = 8 * HANDSHAKE_BYTES,
};

typedef uint8_t key[NOISE_KEY_BYTES];
static const key shared = {1}, other = {2}, secrets[] = {{[1] = 3}, {[1] = 4}, {[1] = 5}};

static uint8_t wire[HANDSHAKE_BYTES + 1];
static struct tunnel game, appliance;
static struct throng_error error;

static bool flip(size_t bit, size_t from, size_t to)
{
    if (bit / 8 >= from && bit / 8 < to)
        wire[bit / 8] ^= 1 << bit % 8;
    return true;
}

/* With that bit of the three messages flipped on its way. */
static bool shake_hands(const uint8_t *const *keys, size_t bit)
{
    struct noise noise;
    struct noise_ciphers ciphers[2];
    cr_assert_geq(sodium_init(), 0);
    handshake_call(&noise, shared, secrets[0], wire);
    if (!(flip(bit, 0, ANSWER_AT) && handshake_check_start(wire, ANSWER_AT, &error) &&
          handshake_answer(wire, keys, secrets[1], &ciphers[1], wire + ANSWER_AT, &error) &&
          flip(bit, ANSWER_AT, PROOF_AT) &&
          handshake_prove(&noise, wire + ANSWER_AT, &ciphers[0], wire + PROOF_AT, &error) &&
          flip(bit, PROOF_AT, HANDSHAKE_BYTES) &&
          handshake_check_proof(&ciphers[1], wire + PROOF_AT, &error)))
        return false;
    tunnel_start(&game, &ciphers[0]);
    tunnel_start(&appliance, &ciphers[1]);
    return true;
}

static void open_tunnel(void)
{
    cr_assert(shake_hands((const uint8_t *[]){shared, NULL}, NO_BIT), "%s", error.message);
}

/* Returns the end of the records. */
static uint8_t *seal(struct tunnel *tunnel, const void *text, size_t size, uint8_t *at)
{
    for (size_t done = 0, record_size; done < size; tunnel_sent(tunnel, record_size)) {
        done += tunnel_seal(tunnel, (const uint8_t *)text + done, size - done);
        cr_assert_eq(tunnel_seal(tunnel, text, size), 0, "an unsent record is overwritten");
        const uint8_t *record = tunnel_output(tunnel, &record_size);
        at = put_bytes(at, record, record_size);
    }
    return at;
}

static bool deliver(struct tunnel *tunnel, struct reader records, size_t piece, uint8_t **text)
{
    while (reader_left(&records)) {
        size_t size;
        uint8_t *room = tunnel_room(tunnel, &size), *before = *text;
        size = min_u64(min_u64(size, piece), reader_left(&records));
        read_bytes(&records, room, size);
        if (!tunnel_filled(tunnel, size, text, &error))
            return false;
        cr_assert(size > 0 && *text - before <= TUNNEL_TEXT_BYTES);
    }
    return true;
}

/* From a noise.c that gave all six messages and the hash of Cacophony's vector for this protocol.
 */
Test(tunnel, version_1_keeps_its_bytes)
{
    uint8_t all[2 * HANDSHAKE_BYTES], hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    open_tunnel();
    uint8_t *end = put_bytes(all, wire, HANDSHAKE_BYTES);
    end = seal(&appliance, "down", 4, seal(&game, "up", 2, end));
    crypto_hash_sha256(hash, all, (size_t)(end - all));
    cr_assert_str_eq(sodium_bin2hex(hex, sizeof hex, hash, sizeof hash),
                     "78a31ed436458bf087fef5a91f8961b49e5c72aae79f1ceb5c7f3a3493c01eb9");
}

Test(tunnel, either_of_the_appliances_keys_opens_it_and_no_other)
{
    cr_assert(shake_hands((const uint8_t *[]){other, shared, NULL}, NO_BIT));
    cr_assert_not(shake_hands((const uint8_t *[]){other, NULL}, NO_BIT));
    cr_assert(strstr(error.message, "feed_key_file"));
}

Test(tunnel, a_change_to_any_byte_of_the_handshake_fails_it)
{
    for (size_t byte = 0; byte < HANDSHAKE_BYTES; byte++)
        cr_assert_not(shake_hands((const uint8_t *[]){shared, NULL}, 8 * byte + byte % 8),
                      "byte %zu", byte);
    cr_assert_not(shake_hands((const uint8_t *[]){shared, NULL}, 8 * TUNNEL_MAGIC_BYTES + 1));
    cr_assert(strstr(error.message, "version 3, not 1"));
}

Test(tunnel, a_recording_of_either_end_proves_nothing)
{
    struct noise noise;
    struct noise_ciphers ciphers;
    uint8_t fresh[TUNNEL_ANSWER_BYTES];
    open_tunnel();
    cr_assert(handshake_answer(wire, (const uint8_t *[]){shared, NULL}, secrets[2], &ciphers, fresh,
                               &error));
    cr_assert_not(handshake_check_proof(&ciphers, wire + PROOF_AT, &error));
    handshake_call(&noise, shared, secrets[2], fresh);
    cr_assert_not(handshake_prove(&noise, wire + ANSWER_AT, &ciphers, fresh, &error));
}

/* A socket that moves a random part of what it is asked to, or nothing. */
static struct {
    uint8_t bytes[5 * TUNNEL_RECORD_BYTES];
    size_t written, read;
    struct random random;
} fickle;

static ssize_t move_some(void *to, const void *from, size_t size, size_t *moved)
{
    uint64_t dice = random_u64(&fickle.random);
    size = min_u64(size, dice % 4 ? bit_at((dice >> 8) % 19) : 0);
    put_bytes(to, from, size);
    *moved += size;
    errno = EAGAIN;
    return size ? (ssize_t)size : -1;
}

static ssize_t send_some(int socket, const void *data, size_t size, int flags)
{
    cr_assert(socket == 1 && flags & MSG_NOSIGNAL);
    return move_some(fickle.bytes + fickle.written, data, size, &fickle.written);
}

static ssize_t receive_some(int socket, void *room, size_t size, int flags)
{
    (void)socket, (void)flags;
    return move_some(room, fickle.bytes + fickle.read, min_u64(size, fickle.written - fickle.read),
                     &fickle.read);
}

Test(tunnel, a_stream_comes_out_whole_however_the_socket_cuts_it_up)
{
    static uint8_t text[4 * TUNNEL_TEXT_BYTES + 5], out[sizeof text + TUNNEL_TEXT_BYTES];
    const struct socket_calls calls = {.send = send_some, .recv = receive_some};
    struct conduit from = {&calls, 1, &game}, to = {&calls, 2, &appliance};
    fickle.random = random_from_number(1);
    open_tunnel();
    for (int round = 0; round < 10; round++) {
        size_t sent = 0, received = 0, size;
        fickle.written = fickle.read = 0;
        random_fill(&fickle.random, text, sizeof text);
        while (sent < sizeof text || conduit_is_behind(&from) || fickle.read < fickle.written) {
            sent += conduit_send(&from, text + sent, sent ? sizeof text - sent : 5);
            cr_assert(conduit_receive(&to, out + received, sizeof out - received, &size, &error));
            received += size;
        }
        cr_assert(received == sizeof text && memcmp(out, text, sizeof text) == 0);
    }
}

Test(tunnel, only_what_comes_before_a_change_or_a_splice_passes)
{
    enum {
        RECORD = 2 + 4 + NOISE_TAG_BYTES
    };
    uint8_t good[4][RECORD], bad[2][RECORD], out[2 * RECORD];
    open_tunnel();
    const struct noise_ciphers start = appliance.ciphers;
    seal(&game, "next", 4, seal(&game, "then", 4, seal(&game, "once", 4, good[0])));
    while (appliance.ciphers.sending.nonce < 3) /* the other way, with the nonce of "then" */
        seal(&appliance, "back", 4, good[3]);

    const size_t splices[] = {0, 2, 3}; /* repeated, skipped and reflected */
    for (size_t i = 0; i < 8 * RECORD + COUNT_OF(splices); i++) {
        memcpy(bad, good, sizeof bad);
        if (i < 8 * RECORD)
            bad[1][i / 8] ^= 1 << i % 8;
        else
            memcpy(bad[1], good[splices[i - 8 * RECORD]], RECORD);
        struct noise_ciphers ciphers = start;
        tunnel_start(&appliance, &ciphers);
        uint8_t *at = out;
        bool waits = load_uint(bad[1], 2) > RECORD - 2;
        cr_assert_eq(deliver(&appliance, reader_of(bad, sizeof bad), 7, &at), waits, "%zu", i);
        cr_assert(at == out + 4 && memcmp(out, "once", 4) == 0, "%zu", i);
    }
}
