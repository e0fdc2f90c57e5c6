#include "bench/drill/crowd.h"
#include "bench/host.h"
#include "bench/swarm/standing.h"

enum {
    SLOW_TWINS = 4, /* so many slow denials in a row count as one */
    TOKEN_LIFE_S = 3600,
    LONG_TIMEOUT_S = 300, /* outlasts a freeze, and any stall of a busy machine */
};

/* The turn-th of the appliances that are not at `place`. */
static uint32_t elsewhere(const struct site *site, uint32_t place, uint32_t turn)
{
    return (place + 1 + turn % (site->count - 1)) % site->count;
}

uint32_t lobby_place(const struct crowd *crowd, const struct patron *patron)
{
    const struct site *site = crowd->part->site;
    uint32_t home = (patron->player + 1) % site->count;
    bool is_closed = crowd->part->ledger->director.closed == home + 1;
    return is_closed ? elsewhere(site, home, patron->player / site->count) : home;
}

static void issue_token(struct crowd *crowd, uint64_t client_id, uint8_t token[THRONG_TOKEN_BYTES])
{
    const struct part *part = crowd->part;
    struct token_order order = {
        .client_id = client_id,
        .create_unix_s = (uint64_t)time(NULL),
        .expire_unix_s = (uint64_t)time(NULL) + TOKEN_LIFE_S,
        .timeout_s = part->options->drill == DRILL_APPLIANCE ? DRILL_TIMEOUT_S : LONG_TIMEOUT_S,
        .addresses = part->site->addresses,
        .address_count = part->site->count,
    };
    token_issue(&part->site->appliances[ORIGIN].realm, &order, &crowd->random, token);
}

/* A token is good at every appliance. Its open part is cut down to one, so a denial is final. */
static void aim(struct crowd *crowd, uint32_t socket, uint8_t token[THRONG_TOKEN_BYTES],
                uint32_t place)
{
    struct token opened;
    if (!token_read(token, THRONG_TOKEN_BYTES, &opened, NULL))
        host_must(NULL);
    opened.terms.address_count = 1;
    opened.terms.addresses[0] = crowd->part->site->addresses[place];
    token_write(&opened, token);
    crowd->wire->aim(crowd->wire, socket, &opened.terms.addresses[0]);
}

static void join(struct crowd *crowd, struct patron *patron, uint32_t place)
{
    uint8_t own[THRONG_TOKEN_BYTES];
    uint8_t *token = patron->player == FAULT_VICTIM ? crowd->victims_token : own;
    patron->has_rejoined |= patron->first_call != 0;
    crowd->part->ledger->crowd.rejoins += patron->first_call != 0;
    issue_token(crowd, patron->player, token);
    aim(crowd, patron->player, token, place);
    patron_connect(patron, token);
    patron->place = place;
    patron->dialled_us = host_now_us();
}

static bool may_end(const struct crowd *crowd, const struct patron *patron)
{
    enum throng_disconnect_reason reason = throng_client_reason(patron->client);
    if (crowd->part->options->drill == DRILL_APPLIANCE)
        return !patron->first_call || reason == THRONG_DISCONNECT_TIMED_OUT;
    if (reason == THRONG_DISCONNECT_DENIED)
        return patron->place != ORIGIN && host_now_us() - patron->dialled_us > SLOW_JOIN_US;
    /* A restore cannot repeat a call on what was handed over. */
    return reason == THRONG_DISCONNECT_CUT_OFF && crowd->part->options->simulations > 1 &&
           crowd->part->ledger->director.closed == ORIGIN + 1;
}

void lobby_attend(struct crowd *crowd, struct patron *patron, uint64_t now_us)
{
    uint32_t place = lobby_place(crowd, patron);
    if (!patron->client || patron->place != place)
        return join(crowd, patron, place);
    if (throng_client_state(patron->client) != THRONG_CLIENT_DISCONNECTED)
        return;
    if (!may_end(crowd, patron))
        patron_blame(patron, FLAW_DISCONNECTED,
                     throng_disconnect_reason_name(throng_client_reason(patron->client)));
    if (patron->first_call)
        crowd->part->ledger->crowd.noticed_us = now_us;
    join(crowd, patron, place);
}

static void start_twin(struct crowd *crowd, uint32_t turn)
{
    uint8_t token[THRONG_TOKEN_BYTES];
    memcpy(token, crowd->victims_token, sizeof token);
    if (crowd->part->options->fault == FAULT_REUSED_TOKEN)
        issue_token(crowd, crowd->count, token);
    /* It has the last twin's keys, so it must not find what that one left unread. */
    crowd->wire->rebind(crowd->wire, crowd->count);
    aim(crowd, crowd->count, token,
        elsewhere(crowd->part->site, crowd->patrons[FAULT_VICTIM].place, turn));
    crowd->twin = host_must(throng_client_create(token, sizeof token, NULL, NULL));
    crowd->twin_dialled_us = host_now_us();
}

void lobby_attend_twin(struct crowd *crowd)
{
    struct ledger *ledger = crowd->part->ledger;
    if (!crowd->twin && ledger->crowd.twins_denied < ledger->director.twins_wanted)
        start_twin(crowd, ledger->crowd.twins_denied);
    if (!crowd->twin || throng_client_state(crowd->twin) == THRONG_CLIENT_CONNECTING)
        return;
    if (throng_client_reason(crowd->twin) != THRONG_DISCONNECT_DENIED)
        return patron_blame(&crowd->patrons[FAULT_VICTIM], FLAW_REUSED_TOKEN,
                            "a second appliance did not deny its token");
    throng_client_destroy(crowd->twin);
    crowd->twin = NULL;
    /* A slow denial may say nothing of the token, but a crowd short of CPU gets no other. */
    if (host_now_us() - crowd->twin_dialled_us > SLOW_JOIN_US && ++crowd->slow_twins < SLOW_TWINS)
        return;
    crowd->slow_twins = 0;
    ledger->crowd.twins_denied++;
}
