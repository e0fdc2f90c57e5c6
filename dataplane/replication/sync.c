#include "dataplane/replication/sync.h"

#include "dataplane/replication/stages.h"

bool sync_client_declines(const struct tick *tick)
{
    uint64_t readiness = tick_intake(tick)->readiness;
    return readiness && readiness <= tick->recipient->stage.number;
}

/* The levels that it loaded beforehand must be in the snapshot, or the sync would miss them. */
static bool is_ready(const struct tick *tick, const struct connection_view *own)
{
    return tick->connection->state == CONNECTION_LINKED && !sync_client_declines(tick) &&
           own->level_entries >= tick_intake(tick)->level_entries;
}

void sync_follow(struct tick *tick)
{
    struct recipient *recipient = tick->recipient;
    struct stage *stage = &recipient->stage;
    const struct view *view = tick->viewer.view;
    const struct connection_view *own = view_of_connection(view, tick->viewer.connection_id);

    bool begins = stage->number ? stage->space != view->space
                                : own->admitted || !tick->replicator->awaits_admission;
    if (begins) {
        *stage = (struct stage){stage->number + 1, view->space, .owes_word = true};
        recipient->is_settled = false;
    }
    if (stage->number && stage->phase == PHASE_WAITING && is_ready(tick, own)) {
        stage->phase = PHASE_SCANNING;
        stage->owes_mail = recipient->must_scan = true;
    }
    tick->waits = stage->phase == PHASE_WAITING;
}

/* A channel's acked frame stays where it began until its open or its close is acked. */
bool sync_covers(const struct tick *tick, const struct block *block, uint64_t lane)
{
    return channel_acked_frame(block, lane, tick->snapshot->frame) <=
           tick->recipient->stage.scanned_frame;
}

void sync_await_again(struct tick *tick, const struct block *block, uint64_t lane)
{
    struct stage *stage = &tick->recipient->stage;
    tick_bulk_lanes(tick, block)->holds_sync |= bit_at(lane);
    if (stage->phase == PHASE_DRAINING)
        stage->phase = PHASE_OPENING;
}

static bool has_opened(const struct tick *tick, const struct block *block)
{
    FOR_EACH_BIT (lane, block->opening | block->closing)
        if (sync_covers(tick, block, lane))
            return false;
    return !tick->recipient->has_bulk || !(tick_bulk_lanes(tick, block)->holds_sync &
                                           bulk_lanes_unsent(tick_bulk_lanes(tick, block)));
}

static void follow_sync(const struct tick *tick, struct stage *stage)
{
    const struct recipient *recipient = tick->recipient;
    uint32_t count = recipient->channels.block_count;
    /* A scan that asks for another has found an actor whose last channel is still closing. */
    if (stage->phase == PHASE_SCANNING && !recipient->must_scan) {
        for (uint32_t number = 0; recipient->has_bulk && number < count; number++)
            tick_bulk_lanes(tick, tick_block(tick, number))->holds_sync =
                bulk_lanes_unsent(tick_bulk_lanes(tick, tick_block(tick, number)));
        stage->scanned_frame = tick->snapshot->frame;
        stage->phase = PHASE_OPENING;
    }
    if (stage->phase == PHASE_OPENING) {
        for (uint32_t number = 0; number < count; number++)
            if (!has_opened(tick, tick_block(tick, number)))
                return;
        for (size_t kind = 0; kind < STREAM_KINDS; kind++)
            stage->stream_ends[kind] = stream_end(&recipient->streams[kind]);
        stage->phase = PHASE_DRAINING;
    }
    if (stage->phase == PHASE_DRAINING) {
        for (size_t kind = 0; kind < STREAM_KINDS; kind++)
            if (recipient->streams[kind].taken < stage->stream_ends[kind])
                return;
        stage->phase = PHASE_SYNCED;
        stage->owes_word = true;
    }
}

static bool send_word(struct tick *tick, const struct stage *stage)
{
    struct parcel *parcel = &tick->replicator->parcel;
    uint64_t operand = 2UL * stage->number + (stage->phase == PHASE_SYNCED);
    if (!parcel_make_room(tick, tag_size(operand) + varint_size(stage->space)))
        return false;
    parcel->at = put_varint(put_tag(parcel->at, MESSAGE_STAGE, operand), stage->space);
    parcel_note(parcel, note_about(SUBJECT_STAGE, 0), 1);
    return true;
}

void sync_report(struct tick *tick)
{
    struct stage *stage = &tick->recipient->stage;
    struct ring *ring = &tick->replicator->connections->config->mailbox->to_control;
    if (stage->owes_mail && ring_has_room(ring, 0)) {
        ring_push(ring, &(struct mail){MAIL_READY, .connection_id = tick->viewer.connection_id,
                                       .space = stage->space});
        stage->owes_mail = false;
    }
    follow_sync(tick, stage);
    stage->owes_word = stage->owes_word && !send_word(tick, stage);
    tick->recipient->is_settled =
        stage->phase == PHASE_SYNCED && !stage->owes_word && !stage->owes_mail;
}
