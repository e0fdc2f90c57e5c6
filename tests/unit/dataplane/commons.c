#include "dataplane/commons.h"
#include "tests/criterion.h"

#include <pthread.h>
#include <sched.h>

enum {
    WRITERS = 3,
    DATAGRAMS = 100000, /* from each */
};

static struct forward_ring ring = {.claimed = UINT32_MAX - 5000, .taken = UINT32_MAX - 5000};

static void *write_all(void *port)
{
    for (uint64_t number = 0; number < DATAGRAMS; number++) {
        uint64_t words[] = {number, ~number};
        struct datagram datagram = {(uint8_t *)words, sizeof words,
                                    .from.address.port = *(uint16_t *)port};
        while (!forward_ring_push(&ring, &datagram))
            sched_yield();
    }
    return NULL;
}

Test(hand_over, carries_each_writers_datagrams_whole_and_in_order_across_its_wrap)
{
    /* As a ring that has come this far has them. */
    for (uint32_t place = ring.taken - FORWARD_RING_DATAGRAMS; place != ring.taken; place++)
        ring.slots[place % FORWARD_RING_DATAGRAMS].turn = place + 1;
    pthread_t threads[WRITERS];
    uint16_t ports[WRITERS] = {0, 1, 2};
    for (size_t i = 0; i < WRITERS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, write_all, &ports[i]), 0);

    uint64_t next[WRITERS] = {0}, wrong = 0;
    for (size_t left = (size_t)WRITERS * DATAGRAMS, count; left; left -= count) {
        struct datagram burst[PORT_BURST];
        count = forward_ring_peek(&ring, burst);
        for (size_t i = 0; i < count; i++) {
            uint64_t number = next[burst[i].from.address.port]++;
            wrong +=
                load_uint(burst[i].data, 8) != number || load_uint(burst[i].data + 8, 8) != ~number;
        }
        forward_ring_pop(&ring, count);
        if (!count)
            sched_yield();
    }
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(wrong, 0);
}

Test(hand_over, refuses_when_it_is_full_and_loses_none_that_it_took)
{
    static struct forward_ring empty;
    uint8_t byte = 0;
    for (size_t i = 0; i <= FORWARD_RING_DATAGRAMS; i++, byte++)
        cr_assert_eq(forward_ring_push(&empty, &(struct datagram){&byte, .size = 1}),
                     i < FORWARD_RING_DATAGRAMS);
    struct datagram burst[PORT_BURST];
    cr_assert(forward_ring_peek(&empty, burst) == PORT_BURST && burst[5].data[0] == 5);
    forward_ring_pop(&empty, 1);
    cr_assert(forward_ring_push(&empty, &(struct datagram){&byte, .size = 1}));
}

Test(spent, a_full_set_forgets_its_oldest)
{
    struct spent_set set = {0};
    struct commons commons = {.spent = &set, .spent_sets = 1};
    uint8_t mac[MAC_BYTES] = {0};
    for (mac[1] = 0; mac[1] <= SPENT_WAYS; mac[1]++) {
        cr_assert_not(commons_is_spent(&commons, mac));
        commons_note_spent(&commons, mac);
    }
    for (mac[1] = 0; mac[1] <= SPENT_WAYS; mac[1]++)
        cr_assert_eq(commons_is_spent(&commons, mac), mac[1] > 0);
}
