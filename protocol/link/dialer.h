/*
 * The client's side of the handshake: netcode's request and response, then HELLO until WELCOME.
 * It does no I/O, reads no clock and owns no memory. Its timers start at the first dialer_send().
 *
 * When it has agreed, the caller makes a link from `welcome` and `keys` and sends a link packet at
 * once. The appliance serves the client from that packet on, and answers it.
 */
#pragma once

#include "protocol/bounds.h"
#include "protocol/link/negotiation.h"

enum dialer_stage {
    DIALER_REQUESTING, /* until a challenge */
    DIALER_RESPONDING, /* until a keep-alive, which is the grant */
    DIALER_GREETING,   /* until a WELCOME */
    DIALER_AGREED,
    DIALER_FAILED,
};

enum {
    DIALER_RETRY_US = 100 * US_PER_MS
};

struct dialer {
    /* For the caller to read. */
    enum dialer_stage stage;
    enum throng_disconnect_reason reason;       /* once failed: why, at the last address tried */
    char refusal[THRONG_MAX_REFUSAL_BYTES + 1]; /* with it, for THRONG_DISCONNECT_REFUSED */
    struct welcome welcome; /* once agreed: connection id, world id and cipher */
    struct key_pair keys;   /* once agreed: the link's */

    struct token token;
    struct random random;
    uint32_t address_index;
    uint8_t ciphers;
    bool started;
    uint64_t sequence;
    uint64_t started_us, stage_started_us, send_due_us;
    uint8_t challenge[CHALLENGE_BYTES];
    uint8_t hello[HELLO_BYTES];
};

/* `ciphers` is the set to offer. It copies `token`, and splits a generator off `random`. */
void dialer_init(struct dialer *dialer, const struct token *token, unsigned ciphers,
                 struct random *random);

/* Where to send. A denial, a refusal or a timeout moves it along the token's list. */
static inline const struct address *dialer_address(const struct dialer *dialer)
{
    return &dialer->token.terms.addresses[dialer->address_index];
}

/* Whether a wait that began at `since_us` has outlasted the token's timeout. */
bool dialer_timed_out(const struct dialer *dialer, uint64_t since_us, uint64_t now_us);

/*
 * Runs the timers, and writes the datagram that is due or returns 0. Read the address afterwards.
 * A new stage's first datagram is due at once.
 */
size_t dialer_send(struct dialer *dialer, uint8_t out[MAX_DATAGRAM_BYTES], uint64_t now_us);

/*
 * Takes a datagram that is not a link packet, and may overwrite it. False if it had no effect.
 * Keep calling it until the first link packet arrives: till then the appliance can still end the
 * connection with a netcode packet, which fails even an agreed dialer.
 */
bool dialer_receive(struct dialer *dialer, uint8_t *data, size_t size, uint64_t now_us);

/* Writes one netcode disconnect packet, for a client that leaves before it has agreed. */
size_t dialer_write_goodbye(struct dialer *dialer, uint8_t out[MAX_DATAGRAM_BYTES]);
