#include "sdk/client/scene.h"

#include <stdlib.h>

#include "protocol/payload.h"
#include "protocol/schema/record.h"
#include "sdk/client/decoder.h"

typedef bool record_reader(const struct section *section, uint8_t *state, struct reader *in);

/* Slots --------------------------------------------------------------------------------------- */

/* The slot that a message is for, or NULL if this payload may not name it. */
static inline struct slot *claim_slot(struct decoder *decoder, uint64_t number)
{
    struct slot *slot = decoder_slot(decoder, number);
    if (!slot || !require(decoder, slot->named_in != decoder->scene->payloads))
        return NULL;
    slot->named_in = decoder->scene->payloads;
    return slot;
}

static inline void read_records(struct decoder *decoder, struct throng_replica *replica,
                                record_reader *read_record)
{
    require(decoder, decoder->has_frame);
    FOR_EACH_BIT (section, replica->sections)
        read_record(&replica->cls->sections[section], replica->state, &decoder->in);
    replica->frame = decoder->frame;
    decoder->records++;
}

static inline void read_update(struct decoder *decoder, uint64_t number, record_reader *read_record)
{
    struct slot *slot = claim_slot(decoder, number);
    if (slot && require(decoder, slot->replica) &&
        require_memory(decoder, journal_update(&decoder->scene->journal, slot->replica)))
        read_records(decoder, slot->replica, read_record);
}

static struct throng_replica *spawn(struct decoder *decoder, const struct throng_class *cls,
                                    uint64_t guid, uint64_t number)
{
    struct scene *scene = decoder->scene;
    if (!require(decoder, guid != 0 && !replicas_find(&scene->replicas, guid)))
        return NULL;
    struct throng_replica *replica = replica_create(cls, guid, (uint16_t)number);
    if (require_memory(decoder,
                       replica && journal_spawn(&scene->journal, &scene->replicas, replica)))
        return replica;
    free(replica);
    return NULL;
}

static void pass_over_records(struct decoder *decoder, const struct throng_class *cls,
                              unsigned sections)
{
    FOR_EACH_BIT (section, sections)
        for (size_t i = 0; i < cls->sections[section].count; i++)
            property_read(cls->sections[section].properties[i], &decoder->in);
}

struct throng_replica *decoder_read_open(struct decoder *decoder, uint64_t number, bool unless_held)
{
    uint64_t guid = read_varint(&decoder->in);
    uint64_t class_guid = read_varint(&decoder->in);
    uint64_t flagged = read_varint(&decoder->in);
    unsigned sections = (unsigned)flagged & ~SECTIONS_AUTONOMOUS;
    const struct throng_class *cls = catalog_find(&decoder->scene->catalog, class_guid);
    struct slot *slot = decoder_slot(decoder, number);
    if (!slot || !require(decoder, cls && flagged < bit_at(CONDITION_COUNT)))
        return NULL;
    bool held = slot->replica;
    struct throng_replica *replica = held ? slot->replica : spawn(decoder, cls, guid, number);
    if (!replica || !require(decoder, replica->guid == guid && replica->cls == cls))
        return NULL;

    if (held && unless_held && replica->frame >= decoder->frame) {
        pass_over_records(decoder, cls, sections);
    } else if (require_memory(decoder, journal_update(&decoder->scene->journal, replica))) {
        replica_set_sections(replica, sections);
        replica->proxy =
            flagged & SECTIONS_AUTONOMOUS ? THRONG_PROXY_AUTONOMOUS : THRONG_PROXY_SIMULATED;
        read_records(decoder, replica, record_read_full);
    }
    return decoder->in.failed ? NULL : replica;
}

/* Messages ------------------------------------------------------------------------------------ */

static void read_bye(struct decoder *decoder, uint64_t reason)
{
    if (!require(decoder, reason != THRONG_DISCONNECT_NONE && reason <= UINT8_MAX))
        return;
    decoder->ending.by_appliance = true;
    decoder_end(decoder, (enum throng_disconnect_reason)reason);
}

static void read_frame(struct decoder *decoder, uint64_t frame)
{
    require(decoder, !decoder->has_frame && frame >= decoder->frame);
    decoder->has_frame = true;
    decoder->frame = frame;
}

static void read_class(struct decoder *decoder, uint64_t guid)
{
    enum throng_disconnect_reason reason =
        catalog_read_part(&decoder->scene->catalog, guid, &decoder->in);
    if (reason)
        decoder_end(decoder, reason);
}

static void read_open(struct decoder *decoder, uint64_t number)
{
    if (claim_slot(decoder, number))
        decoder_read_open(decoder, number, false);
}

static void read_delta_map(struct decoder *decoder, uint64_t block)
{
    uint64_t places = read_u64(&decoder->in);
    if (!require(decoder, block < MAX_CHANNELS / BLOCK_SLOTS))
        return;
    FOR_EACH_BIT (place, places)
        read_update(decoder, block * BLOCK_SLOTS + place, record_read_delta);
}

static void read_delta_list(struct decoder *decoder, uint64_t block)
{
    size_t count = read_u8(&decoder->in);
    const uint8_t *places = read_span(&decoder->in, count);
    if (!require(decoder, block < MAX_CHANNELS / BLOCK_SLOTS))
        return;
    for (size_t i = 0; i < count && require(decoder, places[i] < BLOCK_SLOTS); i++)
        read_update(decoder, block * BLOCK_SLOTS + places[i], record_read_delta);
}

static void read_close(struct decoder *decoder, uint64_t number)
{
    struct scene *scene = decoder->scene;
    uint8_t reason = read_u8(&decoder->in);
    struct slot *slot = claim_slot(decoder, number);
    if (slot && slot->replica)
        require_memory(decoder,
                       journal_despawn(&scene->journal, &scene->replicas, slot->replica, reason));
}

static void read_full(struct decoder *decoder, uint64_t number)
{
    read_update(decoder, number, record_read_full);
}

static void read_delta(struct decoder *decoder, uint64_t number)
{
    read_update(decoder, number, record_read_delta);
}

static void read_taken(struct decoder *decoder, uint64_t count)
{
    require(decoder, decoder->has_frame && count <= decoder->fragments_sent);
    decoder->fragments_delivered = max_u64(decoder->fragments_delivered, count);
}

static void (*const readers[1 << MESSAGE_TYPE_BITS])(struct decoder *, uint64_t operand) = {
    [MESSAGE_BYE] = read_bye,
    [MESSAGE_FRAME] = read_frame,
    [MESSAGE_CLASS] = read_class,
    [MESSAGE_OPEN] = read_open,
    [MESSAGE_FULL] = read_full,
    [MESSAGE_DELTA] = read_delta,
    [MESSAGE_DELTA_MAP] = read_delta_map,
    [MESSAGE_DELTA_LIST] = read_delta_list,
    [MESSAGE_CLOSE] = read_close,
    [MESSAGE_FRAGMENT] = inbox_read_fragment,
    [MESSAGE_TAKEN] = read_taken,
    [MESSAGE_CALL] = inbox_read_call,
};

struct ending scene_apply(struct scene *scene, struct reader payload, uint64_t fragments_sent)
{
    struct decoder decoder = {
        .scene = scene,
        .in = payload,
        .frame = scene->frame,
        .fragments_sent = fragments_sent,
        .fragments_delivered = scene->fragments_delivered,
    };
    scene->payloads++;
    while (reader_left(&decoder.in)) {
        struct tag tag = read_tag(&decoder.in);
        if (require(&decoder, readers[tag.type]))
            readers[tag.type](&decoder, tag.operand);
    }
    inbox_match_calls(&decoder);

    if (decoder.in.failed) {
        journal_undo(&scene->journal, &scene->replicas);
        if (!decoder.ending.reason)
            decoder.ending.reason = THRONG_DISCONNECT_PROTOCOL_ERROR;
    } else {
        scene->frame = decoder.frame;
        scene->records += decoder.records;
        scene->fragments_delivered = decoder.fragments_delivered;
    }
    return decoder.ending;
}

void scene_free(struct scene *scene)
{
    inbox_free(&scene->inbox);
    journal_free(&scene->journal);
    replicas_free(&scene->replicas);
    catalog_free(&scene->catalog);
}
