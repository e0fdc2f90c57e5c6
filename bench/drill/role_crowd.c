/* The clients' process. All are instances of libthrong-client, each with its own socket. */
#include <stdlib.h>

#include "bench/drill/crowd.h"
#include "bench/host.h"

enum {
    NAPS_IN_A_TICK = 64,
    BURSTS_IN_A_ROW = 8, /* before the clients get their turns to send */
    MOST_TURNS_IN_A_ROW = BURSTS_IN_A_ROW * WIRE_BURST,
    TURNS_PER_CALL = 3,
    LAST_CALLS = 2, /* of each client, after the last restart */
};

static bool is_lost(struct crowd *crowd)
{
    bool lost = dice_unit(&crowd->dice) < crowd->part->options->loss_percent / 100;
    crowd->part->ledger->crowd.packets_lost += lost;
    return lost;
}

static void speak(struct crowd *crowd, uint32_t socket, struct throng_client *client,
                  uint64_t now_us)
{
    uint8_t data[THRONG_MAX_DATAGRAM_BYTES];
    for (size_t size; (size = throng_client_send(client, data, now_us));)
        if (!is_lost(crowd))
            crowd->wire->send(crowd->wire, socket, data, size);
}

static void take_turn(struct crowd *crowd, struct patron *patron, bool calling, uint64_t now_us)
{
    lobby_attend(crowd, patron, now_us);
    bool playing = crowd->part->ledger->director.act == ACT_PLAY;
    calling = calling && !part_must_wait(crowd->part, patron->calls, patron->heard);
    if ((playing ? calling : patron->last_calls < LAST_CALLS) || !patron->first_call)
        patron->last_calls += patron_call(patron) && !playing;
    speak(crowd, patron->player, patron->client, now_us);
}

/* Each client has a turn a tick, on its own phase. Those missed in a stall are not made up for. */
static void take_turns(struct crowd *crowd, uint64_t now_us)
{
    uint64_t offered =
        (now_us - crowd->started_us) * crowd->part->options->tick_hz * crowd->count / US_PER_S;
    uint64_t due = crowd->turns + min_u64(offered - crowd->offered, MOST_TURNS_IN_A_ROW);
    crowd->offered = offered;
    for (; crowd->turns < due; crowd->turns++) {
        uint64_t player = crowd->turns % crowd->count, round = crowd->turns / crowd->count;
        take_turn(crowd, &crowd->patrons[player], (round + player) % TURNS_PER_CALL == 0, now_us);
    }
    lobby_attend_twin(crowd);
    speak(crowd, crowd->count, crowd->twin, now_us);
}

static bool receive(struct crowd *crowd, uint64_t now_us)
{
    struct arrival arrivals[WIRE_BURST];
    size_t count = crowd->wire->receive(crowd->wire, arrivals);
    for (const struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        struct patron *patron =
            arrival->client < crowd->count ? &crowd->patrons[arrival->client] : NULL;
        struct throng_client *client = patron ? patron->client : crowd->twin;
        if (!client || is_lost(crowd))
            continue;
        throng_client_receive(client, arrival->data, arrival->size, now_us);
        if (patron)
            patron_check(patron);
    }
    return count;
}

static void publish(const struct crowd *crowd)
{
    struct ledger *ledger = crowd->part->ledger;
    uint64_t least_step = UINT64_MAX, last_step = ledger->last_step;
    bool caught_up = last_step, settled = last_step;
    for (const struct patron *at = crowd->patrons; at < crowd->patrons + crowd->count; at++) {
        least_step = min_u64(least_step, at->place == lobby_place(crowd, at) ? at->whole_step : 0);
        caught_up = caught_up && at->whole_step == last_step && at->last_calls >= LAST_CALLS &&
                    patron_is_even(at);
        settled = settled && caught_up && patron_is_exact(at, last_step);
    }
    ledger->crowd.least_step = least_step;
    ledger->crowd.caught_up = caught_up;
    ledger->crowd.settled = settled;
}

/* After a flaw the drill ends early, and the rest cannot be judged. */
static void judge(struct crowd *crowd)
{
    struct ledger *ledger = crowd->part->ledger;
    uint64_t last_step = ledger->last_step;
    for (struct patron *patron = crowd->patrons; patron < crowd->patrons + crowd->count; patron++) {
        ledger->crowd.calls_made += patron->calls;
        ledger->crowd.calls_cut_off += patron->cut_off;
        if (!last_step)
            continue;
        if (patron->heard != patron->calls || (patron->cut_off && !patron->has_rejoined))
            patron_blame(patron, FLAW_LOST_CALL, "its first or last calls had no effect");
        else if (!patron_is_even(patron))
            patron_blame(patron, FLAW_LOST_OWNER_CALL, "the last calls to it did not come");
        else if (patron->whole_step != last_step)
            patron_blame(patron, FLAW_STALE, "it does not hold its whole table at the last step");
        else if (!patron_is_exact(patron, last_step))
            patron_blame(patron, FLAW_STALE, "it does not hold exactly the last items");
        ledger->crowd.verified += !patron->flaws;
    }
}

static void play(struct crowd *crowd)
{
    const struct ledger *ledger = crowd->part->ledger;
    uint64_t nap_us = US_PER_S / crowd->part->options->tick_hz / NAPS_IN_A_TICK;
    crowd->started_us = host_now_us();
    while (ledger->director.act < ACT_JUDGE && !ledger->crowd.settled) {
        int bursts = 0;
        while (bursts < BURSTS_IN_A_ROW && receive(crowd, host_now_us()))
            bursts++;
        take_turns(crowd, host_now_us());
        publish(crowd);
        if (bursts < BURSTS_IN_A_ROW)
            host_sleep_us(nap_us);
    }
    judge(crowd);
    while (ledger->director.act < ACT_JUDGE)
        host_sleep_us(nap_us);
}

int role_crowd(void *context)
{
    const struct part *part = context;
    uint32_t count = part->options->clients;
    struct wire_config config = {count + 1, .appliance = part->site->addresses[ORIGIN]};
    struct wire *wire = socket_wire_open(&config, &part->ledger->crowd.error);
    if (!wire)
        return EXIT_FAILURE;
    struct crowd crowd = {part,
                          wire,
                          random_from_system(),
                          host_allocate(count, sizeof(struct patron)),
                          .count = count,
                          .dice = dice_from_seed(part->options->seed, DICE_LOSS)};
    for (uint32_t player = 0; player < count; player++)
        crowd.patrons[player] = (struct patron){part, .player = player};
    play(&crowd);
    for (uint32_t player = 0; player < count; player++)
        throng_client_destroy(crowd.patrons[player].client);
    throng_client_destroy(crowd.twin);
    free(crowd.patrons);
    wire->close(wire);
    return EXIT_SUCCESS;
}
