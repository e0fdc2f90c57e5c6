#include "control/world/admission.h"

#include <stdlib.h>

static struct seat *seat_of(struct admission *admission, uint64_t connection_id)
{
    struct seats *seats = &admission->seats[connection_id_shard(connection_id)];
    MUST_GROW(seats->by_slot, seats->capacity, connection_id_slot(connection_id) + 1);
    return &seats->by_slot[connection_id_slot(connection_id)];
}

static struct locker *locker_of(struct admission *admission, uint64_t connection_id)
{
    struct seats *seats = &admission->seats[connection_id_shard(connection_id)];
    MUST_GROW(seats->lockers, seats->locker_capacity, connection_id_slot(connection_id) + 1);
    return &seats->lockers[connection_id_slot(connection_id)];
}

/* The door ------------------------------------------------------------------------------------ */

static void vacate(struct admission *admission, uint64_t connection_id,
                   enum throng_disconnect_reason reason)
{
    *seat_of(admission, connection_id) = (struct seat){0};
    buffer_free(&locker_of(admission, connection_id)->entry);
    if (admission->uplink)
        admission->uplink->left(admission->uplink->context, connection_id, reason);
}

static void dismiss(void *admission, const struct dismissal *dismissal)
{
    admission_post(admission, &(struct mail){MAIL_KICK, dismissal->reason,
                                             .connection_id = dismissal->connection_id,
                                             .refusal = dismissal->refusal});
    vacate(admission, dismissal->connection_id, dismissal->reason);
}

static void set_paused(void *admission, uint64_t connection_id, bool is_paused)
{
    admission_post(admission, &(struct mail){is_paused ? MAIL_PAUSE : MAIL_UNPAUSE,
                                             .connection_id = connection_id});
}

void admission_init(struct admission *admission, const struct capacity *capacity,
                    struct views *views, struct upstream *upstream, struct source_events events,
                    struct random *random)
{
    admission->capacity = capacity;
    admission->upstream = upstream;
    admission->door = (struct door){.dismiss = dismiss, .pause = set_paused, .context = admission};
    admission->roll =
        (struct roll){.views = views, .sequencer = upstream->sequencer, .events = events};
    admission_open_mailboxes(admission, random);
    roll_init(&admission->roll, capacity->connections, admission->commons.secret);
}

void admission_destroy(struct admission *admission)
{
    for (struct seats *seats = admission->seats; seats < admission->seats + MAX_SHARDS; seats++) {
        for (uint32_t slot = 0; slot < seats->locker_capacity; slot++)
            buffer_free(&seats->lockers[slot].entry);
        free(seats->lockers);
        free(seats->by_slot);
    }
    roll_destroy(&admission->roll);
    admission_close_mailboxes(admission);
}

static void expel(struct admission *admission, uint64_t client_id,
                  enum throng_disconnect_reason reason)
{
    roll_dismiss(&admission->roll, &(struct dismissal){client_id, .reason = reason});
}

/* There is one. The search goes on from call to call, since edges may have most of the roll. */
static const struct member *next_to_drain(struct admission *admission)
{
    const struct roll *roll = &admission->roll;
    uint32_t *end = &admission->drain_cursor;
    for (;; --*end) {
        if (!*end || *end > roll->count)
            *end = roll->count;
        if (roll->arrivals[*end - 1].door == &admission->door)
            return &roll->members[*end - 1];
    }
}

/* It leaves half of a ring free, since mail that overflows stops the feeds. */
uint32_t admission_drain_some(struct admission *admission, uint32_t most)
{
    uint32_t count = 0;
    for (; count < most && admission->door.count && !admission->overflow.size; count++) {
        const struct member *next = next_to_drain(admission);
        struct mailbox *mailbox = &admission->mailboxes[connection_id_shard(next->connection_id)];
        if (!ring_has_room(&mailbox->to_shard, mailbox->to_shard.capacity / 2))
            break;
        expel(admission, next->client_id, THRONG_DISCONNECT_DRAINED);
    }
    return count;
}

/* Asks ---------------------------------------------------------------------------------------- */

/* netcode's denial has no room for a reason, and a farewell has. */
void admission_deny(struct admission *admission, const struct mail *ask, enum denial denial)
{
    struct mail mail = {MAIL_DENY, .connection_id = ask->connection_id};
    if (denial == DENIAL_DRAINED) {
        mail.type = MAIL_KICK;
        mail.reason = THRONG_DISCONNECT_DRAINED;
    }
    admission->joins_denied++;
    admission_post(admission, &mail);
    const struct source_events *events = &admission->roll.events;
    events->denied(events->context, ask->token.client_id, denial_name(denial));
}

static bool is_full_for(const struct admission *admission, uint64_t client_id)
{
    if (admission->door.count < admission->capacity->connections)
        return false;
    const struct member *former = roll_find(&admission->roll, client_id);
    return !former || roll_arrival(&admission->roll, former)->door != &admission->door;
}

bool admission_consider(struct admission *admission, const struct mail *ask)
{
    if (locker_of(admission, ask->connection_id)->asker != ask->connection_id)
        return false;
    if (!admission->is_draining && !is_full_for(admission, ask->token.client_id))
        return true;
    admission_deny(admission, ask, admission->is_draining ? DENIAL_DRAINED : DENIAL_FULL);
    return false;
}

bool admission_grant(struct admission *admission, const struct mail *ask, uint64_t ticket)
{
    const struct views *views = admission->roll.views;
    uint64_t connection_id = ask->connection_id, client_id = ask->token.client_id;
    commons_note_spent(&admission->commons, ask->token.mac);
    if (!roll_enter(&admission->roll, (struct arrival){&admission->door, ticket}, connection_id,
                    client_id, ask->token.user_data))
        return false;
    admission->joins++;
    *seat_of(admission, connection_id) = (struct seat){connection_id, .client_id = client_id};
    admission_post(admission, &(struct mail){MAIL_GRANT, .connection_id = connection_id,
                                             .first_call = views->draft->published->call_end,
                                             .view = views_ref(views, client_id)});
    return true;
}

static void answer(struct admission *admission, const struct mail *ask, uint64_t now_unix_s)
{
    locker_of(admission, ask->connection_id)->asker = ask->connection_id;
    if (!admission_consider(admission, ask))
        return;
    if (admission->uplink) {
        admission->uplink->ask(admission->uplink->context, ask);
        return;
    }
    struct petition petition = petition_of(ask);
    enum denial denial = roll_judge(&admission->roll, &admission->door, &petition, now_unix_s);
    if (denial) {
        admission_deny(admission, ask, denial);
        return;
    }
    if (admission->spends)
        must(buffer_append(admission->spends, &petition.token, sizeof petition.token));
    admission_grant(admission, ask, roll_issue_ticket(&admission->roll, now_unix_s));
}

/* What members say ---------------------------------------------------------------------------- */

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
    struct buffer *entry = &locker_of(admission, seat->connection_id)->entry;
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
        expel(admission, seat->client_id, THRONG_DISCONNECT_PROTOCOL_ERROR);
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
    vacate(admission, seat->connection_id, reason);
}

static void hear(struct admission *admission, struct mail *mail)
{
    struct seat *seat = seat_of(admission, mail->connection_id);
    /* Control has ended it already, or it has ended while it waited for the origin. */
    if (UNLIKELY(seat->connection_id != mail->connection_id))
        locker_of(admission, mail->connection_id)->asker = 0;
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

void admission_poll(struct admission *admission, uint64_t now_unix_s)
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
                answer(admission, mail, now_unix_s);
            else
                hear(admission, mail);
            ring_pop(ring);
        }
    }
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++)
        atomic_store_explicit(&admission->mailboxes[shard].all_connections, admission->door.count,
                              memory_order_relaxed);
}
