#include "sdk/client/inbox.h"

#include "protocol/payload.h"
#include "protocol/schema/call.h"
#include "sdk/client/decoder.h"

enum {
    /* The longest arguments, and an open, which fits a datagram. */
    MAX_ENTRY_BYTES = MAX_CALL_BYTES + MAX_DATAGRAM_BYTES
};

static void read_arguments(struct decoder *decoder, struct pending_call call, size_t size)
{
    const uint8_t *args = read_span(&decoder->in, size);
    if (require(decoder, decoder->has_frame && call.slot < MAX_CHANNELS))
        require_memory(decoder, journal_call(&decoder->scene->journal, call, args, size));
}

/* The reliable stream ------------------------------------------------------------------------- */

static void read_class_entry(struct decoder *entry)
{
    uint64_t guid = read_varint(&entry->in);
    enum throng_disconnect_reason reason =
        catalog_read_whole(&entry->scene->catalog, guid, &entry->in);
    if (reason)
        decoder_end(entry, reason);
}

static void read_call_entry(struct decoder *entry, uint64_t newest_frame)
{
    struct pending_call call = {.reliable = true, .slot = read_varint(&entry->in)};
    entry->frame = read_varint(&entry->in);
    require(entry, entry->frame <= newest_frame);
    const struct throng_replica *replica = decoder_read_open(entry, call.slot, true);
    if (!replica)
        return;
    call.guid = replica->guid;
    call.rpc = read_u8(&entry->in);
    read_arguments(entry, call, reader_left(&entry->in));
}

static void read_entry(struct decoder *decoder, const struct buffer *bytes)
{
    struct decoder entry = {
        .scene = decoder->scene, .in = reader_of(bytes->data, bytes->size), .has_frame = true};
    uint8_t kind = read_u8(&entry.in);
    if (kind == RELIABLE_CLASS)
        read_class_entry(&entry);
    else if (require(&entry, kind == RELIABLE_CALL))
        read_call_entry(&entry, decoder->frame);

    decoder->records += entry.records;
    if (entry.in.failed)
        decoder_end(decoder, entry.ending.reason);
}

void inbox_read_fragment(struct decoder *decoder, uint64_t operand)
{
    struct inbox *inbox = &decoder->scene->inbox;
    size_t size = read_u8(&decoder->in);
    const uint8_t *bytes = read_span(&decoder->in, size);
    if (!require(decoder, decoder->has_frame && size >= 1 && size <= FRAGMENT_BYTES) ||
        operand >> 1 != inbox->taken)
        return;
    if (!require(decoder, inbox->entry.size + size <= MAX_ENTRY_BYTES) ||
        !require_memory(decoder, buffer_append(&inbox->entry, bytes, size)))
        return;
    inbox->taken++;
    if (operand & 1) {
        read_entry(decoder, &inbox->entry);
        inbox->entry.size = 0;
    }
}

void inbox_free(struct inbox *inbox)
{
    buffer_free(&inbox->entry);
}

/* Calls --------------------------------------------------------------------------------------- */

void inbox_read_call(struct decoder *decoder, uint64_t slot)
{
    struct pending_call call = {.slot = slot};
    call.guid = read_varint(&decoder->in);
    call.frame = read_varint(&decoder->in);
    call.rpc = read_u8(&decoder->in);
    read_arguments(decoder, call, read_varint(&decoder->in));
}

void inbox_match_calls(struct decoder *decoder)
{
    struct scene *scene = decoder->scene;
    for (size_t i = 0; i < journal_call_count(&scene->journal) && !decoder->in.failed; i++) {
        struct pending_call *call = journal_call_at(&scene->journal, i);
        struct throng_replica *replica = replicas_find(&scene->replicas, call->guid);
        if (!replica || replica->slot != call->slot || replica->frame < call->frame) {
            require(decoder, !call->reliable);
            continue;
        }
        const uint8_t *args = journal_call_args(&scene->journal, call);
        require(decoder, call_check(replica->cls, call->rpc, false, args, call->args_size, NULL));
        call->replica = replica;
    }
}
