#include "dataplane/desk.h"

#include "dataplane/connection/impairer.h"
#include "dataplane/replication/figures/inspect.h"

enum {
    KEPT_US = 50 * US_PER_MS,
    /* In one page of clients. A crowd's connection has hundreds of blocks, none in the cache. */
    MOST_VISITS = 2048,
    TICKET_BITS = 48,
};

/* An asker follows a client that connects again, so its ticket must be no good at another desk. */
void desk_init(struct desk *desk, uint32_t shard)
{
    desk->asked = desk->answered = (uint64_t)shard << TICKET_BITS;
}

const struct reply *desk_inquire(struct desk *desk, const struct inquiry *inquiry, uint64_t *ticket,
                                 uint64_t now_us)
{
    uint64_t asked = atomic_load_explicit(&desk->asked, memory_order_relaxed);
    if (atomic_load_explicit(&desk->answered, memory_order_acquire) != asked)
        return NULL;
    if (*ticket && *ticket == asked) {
        *ticket = desk->kept_until_us = 0;
        return &desk->reply;
    }
    if (now_us < desk->kept_until_us)
        return NULL;

    if (inquiry->kind == INQUIRY_IMPAIR && !desk->impairer)
        desk->impairer = impairer_create(now_us);
    desk->inquiry = *inquiry;
    desk->kept_until_us = now_us + KEPT_US;
    *ticket = asked + 1;
    atomic_store_explicit(&desk->asked, *ticket, memory_order_release);
    return NULL;
}

static bool is_granted(const struct connection *connection)
{
    return connection &&
           (connection->state == CONNECTION_ACCEPTED || connection->state == CONNECTION_LINKED);
}

static void list_clients(struct reply *reply, struct replicator *replicator,
                         const struct snapshot *snapshot, uint32_t slot, uint64_t now_us)
{
    struct connections *table = replicator->connections;
    for (uint32_t visits = 0; slot < table->slots_touched; slot++, visits++) {
        if (reply->count == CLIENTS_IN_PAGE || visits >= MOST_VISITS) {
            reply->next = slot;
            return;
        }
        if (!is_granted(&table->slots[slot]))
            continue;
        struct tick tick = tick_of(replicator, snapshot, &table->slots[slot], now_us);
        inspect_client(&tick, &reply->clients[reply->count++]);
        visits += tick.recipient->channels.block_count;
    }
}

static void examine(struct desk *desk, struct tick *tick)
{
    const struct inquiry *inquiry = &desk->inquiry;
    struct reply *reply = &desk->reply;
    if (inquiry->kind == INQUIRY_CHANNELS) {
        inspect_channels(tick, inquiry->from, reply);
    } else if (inquiry->kind == INQUIRY_CHANNEL) {
        if (!inspect_actor(tick, inquiry->actor, inquiry->guid, reply))
            reply->outcome = REPLY_NO_ACTOR;
    } else if (inquiry->kind == INQUIRY_IMPAIR &&
               !impairer_set(desk->impairer, tick->replicator->connections, tick->connection,
                             &inquiry->impairment)) {
        reply->outcome = REPLY_TOO_MANY_IMPAIRED;
    } else {
        inspect_client(tick, &reply->clients[reply->count++]);
    }
}

void desk_answer(struct desk *desk, struct replicator *replicator, const struct snapshot *snapshot,
                 uint64_t now_us)
{
    struct reply *reply = &desk->reply;
    reply->outcome = REPLY_WHOLE;
    reply->frame = snapshot->frame;
    reply->count = reply->next = 0;

    struct connection *connection =
        connection_by_id(replicator->connections, desk->inquiry.connection_id);
    if (desk->inquiry.kind == INQUIRY_CLIENTS) {
        list_clients(reply, replicator, snapshot, desk->inquiry.from, now_us);
    } else if (is_granted(connection)) {
        struct tick tick = tick_of(replicator, snapshot, connection, now_us);
        examine(desk, &tick);
    } else {
        reply->outcome = REPLY_NO_CONNECTION;
    }
    atomic_store_explicit(&desk->answered, atomic_load_explicit(&desk->asked, memory_order_relaxed),
                          memory_order_release);
}
