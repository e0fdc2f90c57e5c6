#include "control/world/clients/admission.h"

#include <stdlib.h>

/* The door ------------------------------------------------------------------------------------ */

void admission_vacate(struct admission *admission, uint64_t connection_id,
                      enum throng_disconnect_reason reason)
{
    *admission_seat(admission, connection_id) = (struct seat){0};
    buffer_free(&admission_locker(admission, connection_id)->entry);
    if (admission->uplink)
        admission->uplink->left(admission->uplink->context, connection_id, reason);
}

static void dismiss(void *admission, const struct dismissal *dismissal)
{
    admission_post(admission, &(struct mail){MAIL_KICK, dismissal->reason,
                                             .connection_id = dismissal->connection_id,
                                             .refusal = dismissal->refusal});
    admission_vacate(admission, dismissal->connection_id, dismissal->reason);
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

void admission_expel(struct admission *admission, uint64_t client_id,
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
        admission_expel(admission, next->client_id, THRONG_DISCONNECT_DRAINED);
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
    if (admission_locker(admission, ask->connection_id)->asker != ask->connection_id)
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
    *admission_seat(admission, connection_id) =
        (struct seat){connection_id, .client_id = client_id};
    admission_post(admission, &(struct mail){MAIL_GRANT, .connection_id = connection_id,
                                             .first_call = views->draft->published->call_end,
                                             .view = views_ref(views, client_id)});
    return true;
}

void admission_answer(struct admission *admission, const struct mail *ask, uint64_t now_unix_s)
{
    admission_locker(admission, ask->connection_id)->asker = ask->connection_id;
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
