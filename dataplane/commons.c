#include "dataplane/commons.h"

bool forward_ring_push(struct forward_ring *ring, const struct datagram *datagram)
{
    assert(datagram->size <= MAX_DATAGRAM_BYTES);
    uint32_t place = atomic_load_explicit(&ring->claimed, memory_order_relaxed);
    do {
        /* Signed, since the reader may have passed a place that we read a while ago. */
        if ((int32_t)(place - atomic_load_explicit(&ring->taken, memory_order_acquire)) >=
            FORWARD_RING_DATAGRAMS)
            return false;
    } while (!atomic_compare_exchange_weak_explicit(&ring->claimed, &place, place + 1,
                                                    memory_order_relaxed, memory_order_relaxed));

    struct forwarded *slot = &ring->slots[place % FORWARD_RING_DATAGRAMS];
    slot->size = (uint16_t)datagram->size;
    slot->from = datagram->from;
    memcpy(slot->data, datagram->data, datagram->size);
    atomic_store_explicit(&slot->turn, place + 1, memory_order_release);
    return true;
}

size_t forward_ring_peek(struct forward_ring *ring, struct datagram datagrams[PORT_BURST])
{
    uint32_t first = atomic_load_explicit(&ring->taken, memory_order_relaxed), count = 0;
    for (; count < PORT_BURST; count++) {
        struct forwarded *slot = &ring->slots[(first + count) % FORWARD_RING_DATAGRAMS];
        if (atomic_load_explicit(&slot->turn, memory_order_acquire) != first + count + 1)
            break;
        datagrams[count] = (struct datagram){slot->data, slot->size, slot->from};
    }
    return count;
}

void forward_ring_pop(struct forward_ring *ring, size_t count)
{
    uint32_t first = atomic_load_explicit(&ring->taken, memory_order_relaxed);
    atomic_store_explicit(&ring->taken, first + (uint32_t)count, memory_order_release);
}

/* Only a token that opened is noted, and its MAC is a keyed hash already. */
static struct spent_set *set_of(const struct commons *commons, const uint8_t *mac, uint64_t *mark)
{
    *mark = load_uint(mac, sizeof *mark) | 1;
    return &commons->spent[load_uint(mac + sizeof *mark, sizeof(uint32_t)) % commons->spent_sets];
}

void commons_note_spent(const struct commons *commons, const uint8_t mac[MAC_BYTES])
{
    uint64_t mark;
    struct spent_set *set = set_of(commons, mac, &mark);
    for (size_t way = SPENT_WAYS - 1; way; way--)
        set->marks[way] = set->marks[way - 1];
    set->marks[0] = mark;
}

/* It reads in the direction that the marks move, so it misses none that stays. */
bool commons_is_spent(const struct commons *commons, const uint8_t mac[MAC_BYTES])
{
    uint64_t mark;
    const struct spent_set *set = set_of(commons, mac, &mark);
    for (size_t way = 0; way < SPENT_WAYS; way++)
        if (set->marks[way] == mark)
            return true;
    return false;
}
