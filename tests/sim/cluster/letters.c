/* The clients' letters, from a peer that writes nonsense. */
#include "control/cluster/clients/letters.h"
#include "control/world/clients/admission.h"
#include "tests/sim/cluster/guests.h"

/* A second office at each end reads them, since a real term would end at the first bad one. */
Test(cluster_letters, those_of_any_bytes_are_taken_or_refused, .init = guests_start,
     .fini = guests_stop)
{
    static const uint16_t sizes[] = {0, 1, 2, 4, 8, 9, 16, 24, 40, 140, 250, 16 + 256};
    struct rig *rig = guests.origin->rig;
    guest_join(guests.east, 7);
    uint64_t connection_id = world_connection(guests.east->rig->world, 7);
    for (struct node *node = guests.origin; node <= guests.east; node++) {
        const struct office *office =
            node == guests.origin ? &origin_clients_office : &edge_clients_office;
        struct term *term = cluster_term_at(node->cluster, 0);
        void *context = office->open(node->cluster);
        office->met(context, term, false);
        uint32_t taken = 0, rounds = 20000;
        for (uint32_t round = 0; round < rounds; round++) {
            uint8_t letter[8 + 16 + 256], *at = put_u64(letter, connection_id + rig_pick(rig, 3));
            uint32_t top = 1U << rig_pick(rig, 9);
            for (uint32_t left = sizes[rig_pick(rig, COUNT_OF(sizes))]; left; left--)
                *at++ = (uint8_t)rig_pick(rig, top);
            size_t size = (size_t)(at - letter) - (rig_pick(rig, 8) ? 0 : 1 + rig_pick(rig, 8));
            uint8_t type = (uint8_t)(LETTER_ASK + rig_pick(rig, LETTER_OPEN - LETTER_ASK + 2));
            taken += office->read(context, term, type, reader_of(letter, size));
        }
        cr_assert(taken > rounds / 100 && taken < rounds / 2, "%u were taken", taken);
        office->parted(context, term);
        office->close(context);
        const struct roll *roll = &world_admission(node->rig->world)->roll;
        cr_assert(roll->count <= 1 && roll->by_connection.count == roll->count &&
                  roll->by_client.count == roll->count);
    }
}
