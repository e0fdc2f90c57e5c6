/* The caps on a cluster's clients that are too high to reach through connections. */
#include "control/cluster/clients/ledger.h"
#include "control/world/clients/admission.h"
#include "tests/sim/cluster/guests.h"

TestSuite(cluster_caps, .init = guests_start, .fini = guests_stop);

Test(cluster_caps, beyond_the_most_client_ids_only_a_known_one_joins_an_edge)
{
    guest_pawn(guest_join(guests.west, 7));
    uint32_t *count = &world_admission(guests.origin->rig->world)->roll.views->clients_by_id.count;
    uint32_t others = MAX_CLUSTER_CLIENTS - *count;
    struct pass stranger = pass_for(8), known = pass_for(7);
    *count += others;
    cr_assert_eq(guest_try(guests.east, &stranger), THRONG_DISCONNECT_DENIED);
    cr_assert_eq(guest_try(guests.east, &known), THRONG_DISCONNECT_NONE);
    *count -= others;
    cr_assert_eq(guest_try(guests.west, &stranger), THRONG_DISCONNECT_NONE);
}

static bool is_paused;

static void note_pause(void *context, uint64_t connection_id, bool pauses)
{
    (void)context, (void)connection_id;
    is_paused = pauses;
}

Test(cluster_caps, while_an_edge_keeps_64_mib_a_client_has_one_call_at_a_time)
{
    static const uint8_t entry[64 << 10];
    guest_join(guests.east, 7);
    struct world *world = guests.east->rig->world;
    world_admission(world)->door.pause = note_pause;
    struct ledger ledger = {.roll = &world_admission(world)->roll};
    uint64_t own = world_connection(world, 7);

    for (uint64_t other = 1; other <= 1024; other++) {
        ledger_keep(&ledger, &(struct caller){other, other, .serial = 1}, entry, sizeof entry);
        ledger_keep(&ledger, &(struct caller){7, own, .serial = other}, entry, 1);
        cr_assert_eq(is_paused, other == 1024);
        ledger_finish(&ledger, own, other);
        cr_assert_not(is_paused);
    }
    ledger_forget(&ledger, 1);
    ledger_keep(&ledger, &(struct caller){7, own, .serial = 1025}, entry, 1);
    cr_assert_not(is_paused);
    ledger_free(&ledger);
}
