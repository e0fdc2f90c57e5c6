#include "dataplane/replication/channels/locator.h"

#include "dataplane/replication/channels/lanes.h"

enum {
    MEAN_ENTRIES = 20, /* in a bucket when the pool is used up; then 1 in 100 overflows */
    NUMBER_BITS = 9,
    NUMBER_MASK = (1 << NUMBER_BITS) - 1,
    TAGS = UINT16_MAX >> NUMBER_BITS,
};

struct locator locator_in(struct arena *arena, size_t channels)
{
    size_t count = round_up(channels, MEAN_ENTRIES) / MEAN_ENTRIES;
    return (struct locator){arena_take(arena, count, sizeof(struct bucket)), count};
}

static uint16_t tag_of(uint64_t key)
{
    return (uint16_t)((1 + ((uint16_t)(key >> 16) * TAGS >> 16)) << NUMBER_BITS);
}

/* The entries that have this value under the mask. */
static uint32_t matches_in(const struct bucket *bucket, uint16_t mask, uint16_t value)
{
    uint8_t equal[BLOCK_SLOTS] = {0};
    uint16_t words[BUCKET_ENTRIES + 1];
    memcpy(words, bucket, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        equal[i] = (uint16_t)(words[i] & mask) == value;
    return (uint32_t)(lanes_marked(equal, 0) & low_bits(BUCKET_ENTRIES));
}

static struct bucket *bucket_after(const struct locator *locator, const struct bucket *bucket)
{
    return &locator->buckets[(size_t)(bucket + 1 - locator->buckets) % locator->count];
}

static void replace(struct locator *locator, uint64_t key, uint16_t old, uint16_t new)
{
    struct bucket *bucket = locator_home(locator, key);
    uint32_t matches;
    for (; !(matches = matches_in(bucket, UINT16_MAX, old)); bucket = bucket_after(locator, bucket))
        bucket->passed += new ? 1 : -1;
    bucket->entries[__builtin_ctz(matches)] = new;
}

void locator_add(struct locator *locator, uint64_t key, uint32_t number)
{
    replace(locator, key, 0, (uint16_t)(tag_of(key) | number));
}

/* An equal entry of another key may go in its place, which leaves both to be found as before. */
void locator_remove(struct locator *locator, uint64_t key, uint32_t number)
{
    replace(locator, key, (uint16_t)(tag_of(key) | number), 0);
}

struct search locator_search(const struct locator *locator, uint64_t key)
{
    const struct bucket *home = locator_home(locator, key);
    return (struct search){home, home, matches_in(home, (uint16_t)~NUMBER_MASK, tag_of(key)),
                           tag_of(key)};
}

bool locator_next(const struct locator *locator, struct search *search, uint32_t *number)
{
    while (!search->matches) {
        if (!search->bucket->passed || bucket_after(locator, search->bucket) == search->home)
            return false;
        search->bucket = bucket_after(locator, search->bucket);
        search->matches = matches_in(search->bucket, (uint16_t)~NUMBER_MASK, search->tag);
    }
    *number = search->bucket->entries[__builtin_ctz(search->matches)] & NUMBER_MASK;
    search->matches &= search->matches - 1;
    return true;
}
