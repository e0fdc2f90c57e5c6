/* The shards' mail to control, each piece to whoever acts on it. */
#include "control/world/clients/admission.h"

static void take_input(struct admission *admission, struct seat *seat, const struct mail *mail)
{
    const struct source_events *events = &admission->roll.events;
    uint64_t lost = mail->upstream.number - seat->last_input - 1;
    if (!admission->uplink)
        events->input(events->context, seat->client_id, mail->upstream.number, lost,
                      mail->upstream.bytes, mail->size);
    else if (!admission->uplink->input(admission->uplink->context, mail, lost))
        return;
    seat->last_input = mail->upstream.number;
}

static void take_call(struct admission *admission, const struct seat *seat, uint64_t serial,
                      uint8_t *entry, size_t size)
{
    struct caller caller = {seat->client_id, seat->connection_id, serial};
    if (admission->uplink)
        admission->uplink->call(admission->uplink->context, &caller, entry, size);
    else
        upstream_call(admission->upstream, &caller, entry, size);
}

static bool take_level(struct admission *admission, const struct seat *seat, struct reader in)
{
    struct level_news news;
    if (!level_news_read(in, &news))
        return false;
    roll_take_level(&admission->roll, roll_find(&admission->roll, seat->client_id), &news);
    if (admission->uplink)
        admission->uplink->level(admission->uplink->context, seat->connection_id, &news);
    return true;
}

static void take_fragment(struct admission *admission, const struct seat *seat,
                          const struct mail *mail)
{
    struct buffer *entry = &admission_locker(admission, seat->connection_id)->entry;
    must(buffer_append(entry, mail->upstream.bytes, mail->size));
    bool good = entry->size <= MAX_CALL_ENTRY_BYTES;
    if (good && mail->ends_entry) {
        if (entry->data[0])
            take_call(admission, seat, ++admission->last_serial, entry->data, entry->size);
        else
            good = take_level(admission, seat, reader_of(entry->data + 1, entry->size - 1));
        buffer_free(entry);
    }
    if (!good)
        admission_expel(admission, seat->client_id, THRONG_DISCONNECT_PROTOCOL_ERROR);
}

static void take_ready(struct admission *admission, const struct seat *seat, uint32_t space)
{
    roll_take_ready(&admission->roll, roll_find(&admission->roll, seat->client_id), space);
    if (admission->uplink)
        admission->uplink->ready(admission->uplink->context, seat->connection_id, space);
}

static void take_leave(struct admission *admission, const struct seat *seat,
                       enum throng_disconnect_reason reason)
{
    roll_leave(&admission->roll, roll_find(&admission->roll, seat->client_id), reason);
    admission_vacate(admission, seat->connection_id, reason);
}

static void take_from_member(struct admission *admission, struct mail *mail)
{
    struct seat *seat = admission_seat(admission, mail->connection_id);
    /* Control has ended it already, or it has ended while it waited for the origin. */
    if (UNLIKELY(seat->connection_id != mail->connection_id))
        admission_locker(admission, mail->connection_id)->asker = 0;
    else if (mail->type == MAIL_INPUT)
        take_input(admission, seat, mail);
    else if (mail->type == MAIL_CALL)
        take_call(admission, seat, 0, mail->upstream.bytes, mail->size);
    else if (mail->type == MAIL_FRAGMENT)
        take_fragment(admission, seat, mail);
    else if (mail->type == MAIL_READY)
        take_ready(admission, seat, mail->space);
    else
        take_leave(admission, seat, mail->reason);
}

void admission_read_mail(struct admission *admission, uint64_t now_unix_s)
{
    spent_tokens_sweep(&admission->roll.spent, now_unix_s);
    admission_post_overflow(admission);
    if (admission->roll.is_gathering)
        return;
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++) {
        struct ring *ring = &admission->mailboxes[shard].to_control;
        for (uint32_t left = ring_most_mails(ring); left && !admission->overflow.size; left--) {
            struct mail *mail = ring_peek(ring);
            if (!mail)
                break;
            if (mail->type == MAIL_ASK)
                admission_answer(admission, mail, now_unix_s);
            else
                take_from_member(admission, mail);
            ring_pop(ring);
        }
    }
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++)
        atomic_store_explicit(&admission->mailboxes[shard].all_connections, admission->door.count,
                              memory_order_relaxed);
}
