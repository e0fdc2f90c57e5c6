#include "sdk/client/scene.h"

#include <stdlib.h>

#include "protocol/payload.h"
#include "protocol/schema/record.h"

/* One payload on its way in. Ending it fails the reader, which stops every loop. */
struct decoder {
    struct scene *scene;
    struct reader in;
    struct ending ending;
    bool has_frame;
    uint64_t frame;
    uint64_t records;
};

typedef bool record_reader(const struct section *section, uint8_t *state, struct reader *in);

static void end(struct decoder *decoder, enum throng_disconnect_reason reason)
{
    decoder->ending.reason = reason;
    reader_fail(&decoder->in);
}

/* False also if anything before it was malformed. */
static inline bool require(struct decoder *decoder, bool condition)
{
    if (UNLIKELY(!condition))
        reader_fail(&decoder->in);
    return !decoder->in.failed;
}

static inline bool require_memory(struct decoder *decoder, bool allocated)
{
    if (UNLIKELY(!allocated))
        end(decoder, THRONG_DISCONNECT_NO_MEMORY);
    return allocated;
}

/* Slots --------------------------------------------------------------------------------------- */

/* The slot that a message is for, or NULL if this payload may not name it. */
static inline struct slot *claim_slot(struct decoder *decoder, uint64_t number)
{
    struct replicas *replicas = &decoder->scene->replicas;
    if (!require(decoder, number < MAX_CHANNELS))
        return NULL;
    if (UNLIKELY(number >= replicas->slot_count) &&
        !require_memory(decoder, replicas_reach(replicas, (uint32_t)number)))
        return NULL;
    struct slot *slot = &replicas->slots[number];
    if (!require(decoder, slot->named_in != decoder->scene->payloads))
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

static bool spawn(struct decoder *decoder, const struct throng_class *cls, uint64_t guid,
                  uint64_t number)
{
    struct scene *scene = decoder->scene;
    if (!require(decoder, guid != 0 && !replicas_find(&scene->replicas, guid)))
        return false;
    struct throng_replica *replica = replica_create(cls, guid, (uint16_t)number);
    bool spawned = replica && journal_spawn(&scene->journal, &scene->replicas, replica);
    if (!spawned)
        free(replica);
    return require_memory(decoder, spawned);
}

static bool reopen(struct decoder *decoder, const struct throng_class *cls, uint64_t guid,
                   struct throng_replica *replica)
{
    return require(decoder, replica->guid == guid && replica->cls == cls) &&
           require_memory(decoder, journal_update(&decoder->scene->journal, replica));
}

/* Messages ------------------------------------------------------------------------------------ */

static void read_bye(struct decoder *decoder, uint64_t reason)
{
    if (!require(decoder, reason != THRONG_DISCONNECT_NONE && reason <= UINT8_MAX))
        return;
    decoder->ending.by_appliance = true;
    end(decoder, (enum throng_disconnect_reason)reason);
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
        end(decoder, reason);
}

static void read_open(struct decoder *decoder, uint64_t number)
{
    uint64_t guid = read_varint(&decoder->in);
    uint64_t class_guid = read_varint(&decoder->in);
    uint64_t sections = read_varint(&decoder->in);
    const struct throng_class *cls = catalog_find(&decoder->scene->catalog, class_guid);
    struct slot *slot = claim_slot(decoder, number);
    if (!slot || !require(decoder, cls && sections < bit_at(CONDITION_COUNT)))
        return;
    if (slot->replica ? reopen(decoder, cls, guid, slot->replica)
                      : spawn(decoder, cls, guid, number)) {
        replica_set_sections(slot->replica, (unsigned)sections & ~SECTIONS_AUTONOMOUS);
        slot->replica->proxy =
            sections & SECTIONS_AUTONOMOUS ? THRONG_PROXY_AUTONOMOUS : THRONG_PROXY_SIMULATED;
        read_records(decoder, slot->replica, record_read_full);
    }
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
};

struct ending scene_apply(struct scene *scene, struct reader payload)
{
    struct decoder decoder = {.scene = scene, .in = payload, .frame = scene->frame};
    scene->payloads++;
    while (reader_left(&decoder.in)) {
        struct tag tag = read_tag(&decoder.in);
        if (require(&decoder, readers[tag.type]))
            readers[tag.type](&decoder, tag.operand);
    }

    if (decoder.in.failed) {
        journal_undo(&scene->journal, &scene->replicas);
        if (!decoder.ending.reason)
            decoder.ending.reason = THRONG_DISCONNECT_PROTOCOL_ERROR;
    } else {
        scene->frame = decoder.frame;
        scene->records += decoder.records;
    }
    return decoder.ending;
}

void scene_free(struct scene *scene)
{
    journal_free(&scene->journal);
    replicas_free(&scene->replicas);
    catalog_free(&scene->catalog);
}
