#include "sdk/server/state/orders.h"

#include "protocol/base/error.h"
#include "protocol/base/sort.h"
#include "protocol/operation.h"

enum {
    LEAST_SWEPT = 16 /* in a commit */
};

static struct topic space_of(uint64_t client_id)
{
    return (struct topic){TOPIC_TRAIT, client_id, THRONG_CLIENT_TRAIT_SPACE};
}

/* For a client's space, an admission that is about to set it. Else NULL. */
static const struct order *admission_to(const struct orders *orders, const struct order *order)
{
    struct topic topic = order->topic;
    return topic.kind == TOPIC_TRAIT && topic.subject == THRONG_CLIENT_TRAIT_SPACE
               ? orders_find(orders, (struct topic){TOPIC_ADMISSION, topic.client_id, 0})
               : NULL;
}

static const struct order_text *last_text(const struct order *order)
{
    return &order->texts[order->texts[STAGE_DRAFT].size ? STAGE_DRAFT : STAGE_HELD];
}

static struct operation operation_of(const struct order_text *text)
{
    struct operation operation = {0};
    struct reader in = reader_of(text->bytes, text->size);
    operation_read(&in, &operation);
    return operation;
}

static void write_text(struct orders *orders, struct order_text *text, const uint8_t *bytes,
                       size_t size)
{
    text->sequence = ++orders->next_sequence;
    text->size = (uint8_t)size;
    put_bytes(text->bytes, bytes, size);
}

/* Saying and reading -------------------------------------------------------------------------- */

static bool make_wait(struct orders *orders, struct order *order, struct throng_error *error)
{
    if (orders->waiting_count == MAX_ORDERS)
        return FAIL(error, THRONG_LIMIT,
                    "at most %d views, client traits, hidings, admissions and kicks "
                    "can wait to be sent",
                    MAX_ORDERS);
    struct waiting_order *waiting =
        array_grow(orders->by_topic.allocator, orders->waiting, &orders->waiting_capacity,
                   orders->waiting_count + 1, sizeof *waiting);
    if (!waiting)
        return FAIL(error, THRONG_NO_MEMORY, "out of memory");
    orders->waiting = waiting;
    waiting[orders->waiting_count++].index = (uint32_t)(order - orders->items);
    order->is_waiting = true;
    return true;
}

bool orders_put(struct orders *orders, struct topic topic, const uint8_t *text, size_t size,
                struct throng_error *error)
{
    if (topic.client_id == THRONG_NO_CLIENT)
        return FAIL(error, THRONG_INVALID, "this call needs a client id, not THRONG_NO_CLIENT");
    /* Sending cannot fail, so the order that an admission will stand as is made now. */
    if (topic.kind == TOPIC_ADMISSION &&
        !orders_find_or_add(orders, space_of(topic.client_id), error))
        return false;
    struct order *order = orders_find_or_add(orders, topic, error);
    if (!order || (!order->is_waiting && !make_wait(orders, order, error)))
        return false;
    write_text(orders, &order->texts[STAGE_DRAFT], text, size);
    return true;
}

bool orders_adopt(struct orders *orders, struct topic topic, const uint8_t *text, size_t size,
                  struct throng_error *error)
{
    struct order *order = orders_find_or_add(orders, topic, error);
    if (order && !order->is_unsent)
        write_text(orders, &order->texts[STAGE_HELD], text, size);
    return order;
}

bool orders_repeat(struct orders *orders, const struct order *order, struct throng_error *error)
{
    struct order_text held = order->texts[STAGE_HELD];
    return order->is_waiting || orders_put(orders, order->topic, held.bytes, held.size, error);
}

bool orders_read(const struct orders *orders, const struct order *order,
                 struct throng_setting *setting)
{
    const struct order *admission = admission_to(orders, order);
    bool is_overruled = admission && last_text(admission)->sequence > last_text(order)->sequence;
    struct operation said = operation_of(last_text(is_overruled ? admission : order));
    struct topic topic = order->topic;
    *setting = (struct throng_setting){
        .kind = (enum throng_setting_kind)topic.kind,
        .client_id = topic.client_id,
        .which = topic.kind == TOPIC_HIDING ? 0 : (unsigned)topic.subject,
        .actor = topic.kind == TOPIC_TRAIT ? 0 : said.actor,
        .point = {said.point[0], said.point[1], said.point[2]},
        .yaw_degrees = said.point[3],
        .value = said.value,
    };
    if (topic.kind == TOPIC_VIEW)
        return said.type == OPERATION_VIEW_POINT || said.actor;
    return topic.kind == TOPIC_TRAIT ? said.value != 0 : topic.kind == TOPIC_HIDING && said.which;
}

/* Forgetting ---------------------------------------------------------------------------------- */

static void forget_if_moot(struct orders *orders, const struct roster *roster, struct order *order)
{
    struct throng_setting setting;
    if (order->topic.kind == TOPIC_NONE || order->is_waiting || admission_to(orders, order))
        return;
    bool is_set = orders_read(orders, order, &setting);
    const struct roster_actor *actor = roster_find(roster, setting.actor);
    if (!is_set || (is_handle(setting.actor) && !actor) ||
        (order->topic.kind == TOPIC_HIDING && actor && actor->hold == HOLD_ALIAS))
        orders_remove(orders, order);
}

void orders_forget_moot(struct orders *orders, const struct roster *roster)
{
    for (uint32_t i = 0; i < orders->end; i++)
        forget_if_moot(orders, roster, &orders->items[i]);
}

void orders_overrule(struct orders *orders, struct topic topic, uint32_t unanswered_commits)
{
    struct order *order = orders_find(orders, topic);
    if (order && !order->is_waiting && !admission_to(orders, order) &&
        order->sent_in + unanswered_commits <= orders->commits)
        orders_remove(orders, order);
}

static void stop_waiting(struct orders *orders, const struct roster *roster)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < orders->waiting_count; i++) {
        struct order *order = &orders->items[orders->waiting[i].index];
        order->is_waiting = order->is_unsent || order->texts[STAGE_DRAFT].size;
        if (order->is_waiting)
            orders->waiting[kept++] = orders->waiting[i];
        else
            forget_if_moot(orders, roster, order);
    }
    orders->waiting_count = kept;
}

/* Two for each that may be new, so that those of actors that are gone never outgrow the rest. */
static void sweep(struct orders *orders, const struct roster *roster, uint32_t drafts)
{
    for (uint64_t left = min_u64(LEAST_SWEPT + 2ULL * drafts, orders->end); left; left--) {
        orders->next_to_sweep = (orders->next_to_sweep + 1) % orders->end;
        forget_if_moot(orders, roster, &orders->items[orders->next_to_sweep]);
    }
}

/* Committing ---------------------------------------------------------------------------------- */

size_t orders_bytes(const struct orders *orders)
{
    size_t size = 0;
    for (uint32_t i = 0; i < orders->waiting_count; i++)
        size += last_text(&orders->items[orders->waiting[i].index])->size;
    return size;
}

void orders_hold(struct orders *orders, const struct roster *roster)
{
    uint32_t firsts = 0;
    for (uint32_t i = 0; i < orders->waiting_count; i++) {
        struct order *order = &orders->items[orders->waiting[i].index];
        firsts += !order->texts[STAGE_HELD].size;
        order->texts[STAGE_HELD] = *last_text(order);
        order->texts[STAGE_DRAFT].size = 0;
        order->is_unsent =
            order->topic.kind != TOPIC_HIDING || roster_find(roster, order->topic.subject);
    }
    stop_waiting(orders, roster);
    sweep(orders, roster, firsts);
}

static int compare_waiting(const void *a, const void *b)
{
    uint64_t first = ((const struct waiting_order *)a)->sequence;
    uint64_t second = ((const struct waiting_order *)b)->sequence;
    return (first > second) - (first < second);
}

/* An admission and a trait both set a client's space, so the later must be sent later. */
static void sort_if_needed(struct orders *orders)
{
    bool needed = false;
    for (uint32_t i = 0; i < orders->waiting_count; i++) {
        const struct order *order = &orders->items[orders->waiting[i].index];
        orders->waiting[i].sequence = order->texts[STAGE_HELD].sequence;
        needed |= order->topic.kind == TOPIC_ADMISSION;
    }
    if (needed)
        sort_in_place(orders->waiting, orders->waiting_count, sizeof *orders->waiting,
                      compare_waiting);
}

static void stand_as_space(const struct orders *orders, const struct order *admission)
{
    struct order *space = orders_find(orders, space_of(admission->topic.client_id));
    if (space->is_unsent)
        return;
    space->sent_in = admission->sent_in;
    struct order_text *text = &space->texts[STAGE_HELD];
    *text = admission->texts[STAGE_HELD];
    uint64_t value = operation_of(text).value;
    uint8_t *at = put_u64(put_u8(text->bytes, OPERATION_SET_CLIENT_TRAIT), space->topic.client_id);
    text->size = (uint8_t)(put_u64(put_u8(at, THRONG_CLIENT_TRAIT_SPACE), value) - text->bytes);
}

uint8_t *orders_encode(struct orders *orders, const struct roster *roster, uint8_t *at)
{
    sort_if_needed(orders);
    orders->commits++;
    for (uint32_t i = 0; i < orders->waiting_count; i++) {
        struct order *order = &orders->items[orders->waiting[i].index];
        if (!order->is_unsent)
            continue;
        order->is_unsent = false;
        order->sent_in = orders->commits;
        at = put_bytes(at, order->texts[STAGE_HELD].bytes, order->texts[STAGE_HELD].size);
        if (order->topic.kind == TOPIC_ADMISSION)
            stand_as_space(orders, order);
    }
    stop_waiting(orders, roster);
    return at;
}

bool orders_state(const struct orders *orders, struct buffer *out)
{
    for (uint32_t i = 0; i < orders->end; i++) {
        const struct order *order = &orders->items[i];
        const struct order_text *held = &order->texts[STAGE_HELD];
        if (order->topic.kind < TOPIC_KICK && !order->is_unsent &&
            !buffer_append(out, held->bytes, held->size))
            return false;
    }
    return true;
}
