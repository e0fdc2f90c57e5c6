/* Orders by topic. A topic is wider than a key, so those of one key form a chain. */
#include "protocol/base/error.h"
#include "sdk/server/state/orders.h"

static uint64_t key_of(struct topic topic)
{
    return topic.client_id + (topic.subject * TOPIC_NONE + topic.kind) * 0x9e3779b97f4a7c15;
}

struct order *orders_find(const struct orders *orders, struct topic topic)
{
    for (uint32_t index = map_get(&orders->by_topic, key_of(topic)); index != MAP_NONE;) {
        struct order *order = &orders->items[index];
        if (order->topic.kind == topic.kind && order->topic.client_id == topic.client_id &&
            order->topic.subject == topic.subject)
            return order;
        index = order->next;
    }
    return NULL;
}

static bool make_room(struct orders *orders, struct throng_error *error)
{
    if (orders->count < orders->end)
        return true;
    if (orders->end == MAX_STANDING_ORDERS)
        return FAIL(error, THRONG_LIMIT,
                    "a server keeps at most %d views, client traits and hidings: "
                    "set those of clients that will not return back to none",
                    MAX_STANDING_ORDERS);
    struct order *items = array_grow(orders->by_topic.allocator, orders->items, &orders->capacity,
                                     orders->end + 1, sizeof *items);
    if (!items)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    orders->items = items;
    items[orders->end].topic.kind = TOPIC_NONE;
    orders->first_free = orders->end++;
    return true;
}

struct order *orders_find_or_add(struct orders *orders, struct topic topic,
                                 struct throng_error *error)
{
    struct order *order = orders_find(orders, topic);
    if (order || !make_room(orders, error))
        return order;
    uint32_t next = map_get(&orders->by_topic, key_of(topic));
    if (!map_put(&orders->by_topic, key_of(topic), orders->first_free)) {
        error_set(error, THRONG_NO_MEMORY, "out of memory");
        return NULL;
    }
    order = &orders->items[orders->first_free];
    orders->first_free = order->next;
    orders->count++;
    *order = (struct order){.topic = topic, .next = next};
    return order;
}

void orders_remove(struct orders *orders, struct order *order)
{
    uint64_t key = key_of(order->topic);
    uint32_t index = (uint32_t)(order - orders->items), first = map_get(&orders->by_topic, key);
    uint32_t *link = &first;
    while (*link != index)
        link = &orders->items[*link].next;
    *link = order->next;
    if (first == MAP_NONE)
        map_remove(&orders->by_topic, key);
    else
        map_put(&orders->by_topic, key, first); /* it is there already */
    *order = (struct order){.topic.kind = TOPIC_NONE, .next = orders->first_free};
    orders->first_free = index;
    orders->count--;
}

void orders_free(struct orders *orders)
{
    deallocate(orders->by_topic.allocator, orders->items);
    deallocate(orders->by_topic.allocator, orders->waiting);
    map_free(&orders->by_topic);
}
