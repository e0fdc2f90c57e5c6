#include "control/world/clients/loaded_levels.h"

#include "control/world/heap.h"
#include "protocol/schema/asset.h"

static struct level_news parse(struct reader *in, uint8_t *loaded)
{
    struct level_news news = {.number = read_u16(in)};
    *loaded = read_u8(in);
    news.loaded = *loaded;
    news.hash = read_u64(in);
    news.name = (const char *)in->at;
    news.size = reader_left(in);
    return news;
}

bool level_news_read(struct reader in, struct level_news *news)
{
    uint8_t loaded;
    *news = parse(&in, &loaded);
    return !in.failed && news->number < MAX_LOADED_LEVELS && loaded <= 1 &&
           asset_check(news->name, news->size, NULL);
}

uint8_t *level_news_put(uint8_t *at, const struct level_news *news)
{
    at = put_u64(put_u8(put_u16(at, news->number), news->loaded), news->hash);
    return put_bytes(at, news->name, news->size);
}

/* In `member->levels` each is a u16 size, and the news of its loading. */
bool loaded_levels_next(const struct member *member, size_t *cursor, struct level_news *news)
{
    if (*cursor == member->levels.size)
        return false;
    const uint8_t *at = member->levels.data + *cursor;
    struct reader in = reader_of(at + 2, load_uint(at, 2));
    *cursor += 2 + reader_left(&in);
    *news = parse(&in, &(uint8_t){0});
    return true;
}

static void drop(struct member *member, uint16_t number)
{
    struct buffer *levels = &member->levels;
    struct level_news news;
    for (size_t start = 0, end = 0; loaded_levels_next(member, &end, &news); start = end) {
        if (news.number == number) {
            memmove(levels->data + start, levels->data + end, levels->size - end);
            levels->size -= end - start;
            return;
        }
    }
}

void loaded_levels_change(struct member *member, const struct level_news *news)
{
    drop(member, news->number);
    if (!news->loaded)
        return;
    uint8_t record[2 + MAX_LEVEL_NEWS_BYTES];
    size_t size = (size_t)(level_news_put(record + 2, news) - record);
    put_u16(record, (uint16_t)(size - 2));
    must(buffer_append(&member->levels, record, size));
}

void loaded_levels_tell(const struct member *member, const struct source_events *events)
{
    struct level_news news;
    for (size_t cursor = 0; loaded_levels_next(member, &cursor, &news);)
        events->level(events->context, member->client_id, true, news.hash, news.name, news.size);
}
