/* The rings to and from this appliance's shards, and what the shards have in common. */
#include "control/world/clients/admission.h"
#include "dataplane/memory.h"

enum {
    FEWEST_SPENT_SETS = 4096
};

static struct ring ring_create(uint32_t capacity)
{
    return (struct ring){must_have(memory_reserve(capacity + sizeof(struct mail))),
                         .capacity = capacity};
}

static void ring_destroy(struct ring *ring)
{
    memory_release(ring->bytes, ring->capacity + sizeof(struct mail));
}

void admission_open_mailboxes(struct admission *admission, struct random *random)
{
    const struct capacity *capacity = admission->capacity;
    admission->mailboxes = must_have(memory_reserve(capacity->shards * sizeof(struct mailbox)));

    struct commons *commons = &admission->commons;
    random_fill(random, commons->secret, sizeof commons->secret);
    commons->spent_sets = (uint32_t)max_u64(capacity->connections, FEWEST_SPENT_SETS);
    commons->spent = must_have(memory_reserve(commons->spent_sets * sizeof *commons->spent));
    if (capacity->shards > 1)
        commons->forward_rings =
            must_have(memory_reserve(capacity->shards * sizeof *commons->forward_rings));
    uint32_t share = capacity->connections / capacity->shards;
    for (uint32_t shard = 0; shard < capacity->shards; shard++)
        admission->mailboxes[shard] = (struct mailbox){
            .to_control = ring_create(RING_BASE_BYTES + share * RING_BYTES_PER_CONNECTION),
            .to_shard = ring_create(RING_BASE_BYTES),
            .commons = commons,
        };
}

void admission_close_mailboxes(struct admission *admission)
{
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++) {
        ring_destroy(&admission->mailboxes[shard].to_control);
        ring_destroy(&admission->mailboxes[shard].to_shard);
    }
    memory_release(admission->mailboxes, admission->capacity->shards * sizeof(struct mailbox));
    const struct commons *commons = &admission->commons;
    memory_release(commons->spent, commons->spent_sets * sizeof *commons->spent);
    memory_release(commons->forward_rings,
                   admission->capacity->shards * sizeof *commons->forward_rings);
    buffer_free(&admission->overflow);
}

static bool try_post(struct admission *admission, const struct mail *mail)
{
    struct ring *ring = &admission->mailboxes[connection_id_shard(mail->connection_id)].to_shard;
    if (!ring_has_room(ring, 0))
        return false;
    ring_push(ring, mail);
    return true;
}

void admission_post(struct admission *admission, const struct mail *mail)
{
    if (admission->overflow.size || !try_post(admission, mail))
        must(buffer_append(&admission->overflow, mail, sizeof *mail));
}

void admission_post_overflow(struct admission *admission)
{
    struct buffer *overflow = &admission->overflow;
    size_t posted = 0;
    while (posted < overflow->size && try_post(admission, (struct mail *)(overflow->data + posted)))
        posted += sizeof(struct mail);
    buffer_consume(overflow, posted);
}

void admission_tell_shards(struct admission *admission, struct mail mail)
{
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++) {
        mail.connection_id = connection_id_make(0, shard, 0);
        admission_post(admission, &mail);
    }
}

uint64_t admission_calls_passed(const struct admission *admission)
{
    uint64_t passed = UINT64_MAX;
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++)
        passed = min_u64(passed, atomic_load_explicit(&admission->mailboxes[shard].calls_passed,
                                                      memory_order_acquire));
    return passed;
}

uint64_t admission_deep_wanted(const struct admission *admission)
{
    uint64_t wanted = 0;
    for (uint32_t shard = 0; shard < admission->capacity->shards; shard++)
        wanted = max_u64(wanted, atomic_load_explicit(&admission->mailboxes[shard].deep_wanted,
                                                      memory_order_relaxed));
    return wanted;
}
