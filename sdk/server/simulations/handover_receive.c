/* What the appliance says of other simulations. */
#include "sdk/server/server.h"
#include "sdk/server/simulations/neighbours.h"

/* Arrivals ------------------------------------------------------------------------------------ */

static bool take_arrival(struct throng_server *server, const struct reader *in)
{
    if (!feed_name_is_valid((const char *)in->at, reader_left(in)))
        return server_got_malformed(server, FEED_ARRIVAL);
    *put_bytes((uint8_t *)server->handovers.from, in->at, reader_left(in)) = 0;
    portrait_begin(&server->portrait);
    return true;
}

/* It is queued before any commit that could name the new handles. */
static bool accept_all(struct throng_server *server)
{
    struct buffer fields = {.allocator = &server->options.allocator};
    struct reader all = portrait_arrivals(&server->portrait);
    uint8_t *at = buffer_reserve(&fields, reader_left(&all) / sizeof(uint64_t) * (8 + 8 + 4));
    if (!at)
        return server_lacks_memory(server);
    while (reader_left(&all)) {
        const struct roster_actor *actor = roster_find(&server->roster, read_u64(&all));
        at = put_u64(put_u64(at, actor->handle), actor->guid);
        at = put_u32(at, *roster_tenure(&server->roster, actor));
        server->stats.received += actor->kind == ACTOR_PLAIN;
    }
    bool is_queued = server_queue(server, FEED_ACCEPT, fields.data, (size_t)(at - fields.data));
    buffer_free(&fields);
    return is_queued;
}

static void tell_arrival(struct throng_server *server, throng_actor handle)
{
    neighbours_dismiss(server, throng_server_guid(server, handle), THRONG_DEPARTURE_RECEIVED);
    if (server->options.callbacks.received && roster_find_living(&server->roster, handle))
        server->options.callbacks.received(server->options.user, handle, server->handovers.from);
}

static bool take_portrait(struct throng_server *server, struct reader *in)
{
    if (!read_span(in, 8 + 8))
        return server_got_malformed(server, FEED_FRAME);
    if (!portrait_read(server, in) || !accept_all(server))
        return false;
    for (struct reader all = portrait_arrivals(&server->portrait); reader_left(&all);)
        tell_arrival(server, read_u64(&all));
    server->portrait.arrivals.size = 0;
    server->handovers.from[0] = 0;
    return true;
}

static bool take_released(struct throng_server *server, struct reader *in)
{
    struct roster_actor *actor = roster_find(&server->roster, read_u64(in));
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_RELEASED);
    if (actor && actor->hold == HOLD_GIVEN)
        handover_release(server, actor);
    return true;
}

/* Settings and links -------------------------------------------------------------------------- */

static bool take_overruled(struct throng_server *server, struct reader *in)
{
    struct topic topic = {TOPIC_VIEW, read_u64(in), 0};
    topic.subject = read_u8(in);
    if (!reader_finished(in))
        return server_got_malformed(server, FEED_OVERRULED);
    if (topic.subject >= THRONG_MAX_VIEWERS)
        topic = (struct topic){TOPIC_TRAIT, topic.client_id, topic.subject - THRONG_MAX_VIEWERS};
    orders_overrule(&server->orders, topic, server->stream.unanswered);
    return true;
}

/* Until it is released, an actor is one that this server restores itself. */
static bool may_have_been_missing(const struct roster *roster, uint64_t name)
{
    const struct roster_actor *actor = roster_find_named(roster, name);
    return actor ? actor->hold == HOLD_ALIAS : roster_is_foreign(roster, name);
}

/* A link or a view counts for nothing until its actor is there, so the next commit repeats them. */
static bool take_restored(struct throng_server *server)
{
    struct roster *roster = &server->roster;
    for (uint32_t i = 0; i < roster->slot_count; i++) {
        struct roster_actor *actor = roster->slots[i].actor;
        if (!actor || !actor->traits || !roster_find_living(roster, actor->handle))
            continue;
        for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
            if (actor_traits[trait].kind == THRONG_KIND_ACTOR &&
                may_have_been_missing(roster, roster_trait(actor, trait)))
                roster_repeat_trait(roster, actor, trait);
    }
    for (uint32_t i = 0; i < server->orders.end; i++) {
        struct order *order = &server->orders.items[i];
        struct throng_setting view;
        if (order->topic.kind == TOPIC_VIEW && orders_read(&server->orders, order, &view) &&
            may_have_been_missing(roster, view.actor) &&
            !orders_repeat(&server->orders, order, &server->error))
            return false;
    }
    return true;
}

bool handover_take(struct throng_server *server, enum feed_type type, struct reader *in)
{
    switch (type) {
    case FEED_ARRIVAL:
        return take_arrival(server, in);
    case FEED_RELEASED:
        return take_released(server, in);
    case FEED_OVERRULED:
        return take_overruled(server, in);
    case FEED_RESTORED:
        return reader_finished(in) ? take_restored(server) : server_got_malformed(server, type);
    default:
        if (!server->handovers.from[0])
            return server_got_malformed(server, type);
        return type == FEED_DECLARE ? portrait_declare(server, in) : take_portrait(server, in);
    }
}
