#include "dataplane/connection/intake.h"

enum {
    /* Of the ring to control, kept for joins and leaves. */
    KEPT_MAILS = RING_MAILS / 4,
    INPUTS_PER_S = 1000,
    FRAGMENTS_PER_CALL = 8, /* what the fragments before an entry's last count as */
};

static_assert(THRONG_MAX_INPUT_BYTES <= FRAGMENT_BYTES &&
                  MAX_VARINT_BYTES + 1 + MAX_UNRELIABLE_SERVER_CALL_BYTES <= FRAGMENT_BYTES,
              "each fits a mail");

struct offering intake_read(struct reader *in, struct tag tag)
{
    struct offering offering = {.tag = tag};
    bool good = true;
    switch (tag.type) {
    case MESSAGE_TAKEN:
    case MESSAGE_BULK:
        return offering;
    case MESSAGE_STAGE:
        offering.level_entries = read_varint(in);
        return offering;
    case MESSAGE_FRAGMENT:
    case MESSAGE_INPUT:
        offering.size = read_u8(in);
        good = offering.size <= FRAGMENT_BYTES && (offering.size || tag.type == MESSAGE_INPUT);
        break;
    case MESSAGE_CALL:
        offering.guid = read_varint(in);
        offering.rpc = read_u8(in);
        offering.size = read_varint(in);
        good = offering.size <= MAX_UNRELIABLE_SERVER_CALL_BYTES;
        break;
    default:
        good = false;
    }
    if (!good)
        reader_fail(in);
    offering.bytes = read_span(in, offering.size);
    return offering;
}

/* Sends it if the rate, which may run a second ahead, and the ring allow. */
static bool post(struct connections *table, const struct mail *mail, uint64_t *due_us, double per_s,
                 uint64_t now_us)
{
    struct ring *ring = &table->config->mailbox->to_control;
    uint64_t then_us = max_u64(*due_us, now_us) + (uint64_t)(US_PER_S / per_s);
    if (then_us > now_us + US_PER_S || ring_room(ring) <= KEPT_MAILS) {
        counter_add(&table->port->counters, COUNTER_UPSTREAM_HELD, 1);
        return false;
    }
    *due_us = then_us;
    ring_push(ring, mail);
    return true;
}

static struct mail mail_of(enum mail_type type, const struct connection *connection,
                           const struct offering *offering)
{
    struct mail mail = {type, .connection_id = connection->link.connection_id,
                        .client_id = connection->client_id};
    uint8_t *at = mail.upstream.bytes;
    if (type == MAIL_CALL)
        at = put_u8(put_varint(at, offering->guid), offering->rpc);
    mail.upstream.size =
        (uint8_t)(put_bytes(at, offering->bytes, offering->size) - mail.upstream.bytes);
    return mail;
}

void intake_take(struct connections *table, struct connection *connection,
                 const struct offering *offering, uint64_t now_us)
{
    struct intake *intake = &table->intakes[connection_slot(connection)];
    double calls_per_s = table->config->model.calls_per_s;
    enum message_type type = offering->tag.type;
    uint64_t operand = offering->tag.operand;

    connection->owes_taken |= type == MESSAGE_FRAGMENT;
    if (type == MESSAGE_TAKEN || type == MESSAGE_BULK) {
        uint64_t *taken =
            &intake->taken_by_client[type == MESSAGE_BULK ? STREAM_BULK : STREAM_RELIABLE];
        *taken = max_u64(*taken, operand);
    } else if (type == MESSAGE_STAGE) {
        intake->readiness = max_u64(intake->readiness, operand);
        intake->level_entries = max_u64(intake->level_entries, offering->level_entries);
    } else if (type == MESSAGE_CALL) {
        struct mail mail = mail_of(MAIL_CALL, connection, offering);
        post(table, &mail, &intake->calls_due_us, calls_per_s, now_us);
    } else if (type == MESSAGE_FRAGMENT && operand / 2 == intake->fragments) {
        struct mail mail = mail_of(MAIL_FRAGMENT, connection, offering);
        mail.upstream.ends_entry = operand & 1;
        intake->fragments += post(table, &mail, &intake->calls_due_us,
                                  calls_per_s * (operand & 1 ? 1 : FRAGMENTS_PER_CALL), now_us);
    } else if (type == MESSAGE_INPUT && operand > intake->last_input) {
        struct mail mail = mail_of(MAIL_INPUT, connection, offering);
        mail.upstream.number = operand;
        mail.upstream.lost = operand - intake->last_input - 1;
        if (post(table, &mail, &intake->inputs_due_us, INPUTS_PER_S, now_us))
            intake->last_input = operand;
    }
}
