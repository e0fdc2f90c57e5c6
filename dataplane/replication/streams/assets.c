#include "dataplane/replication/streams/assets.h"

#include "dataplane/replication/stages.h"
#include "protocol/schema/call.h"
#include "protocol/schema/nested.h"

enum {
    PAGE_ASSETS = 8 * FRAGMENT_BYTES
};

struct naming {
    struct tick *tick;
    bool may_wait, failed;
};

/* NULL when the pool is short. The client is then sent some paths again, which does no harm. */
static struct fragment *page_for(struct tick *tick, uint32_t number)
{
    struct pool *pages = &tick->replicator->asset_pages;
    struct known_assets *known = &tick->recipient->assets;
    for (uint32_t id = known->pages; id; id = pool_fragment(pages, id)->next)
        if (pool_fragment(pages, id)->lane == number)
            return pool_fragment(pages, id);
    if (!pages->available)
        return NULL;
    uint32_t id = pool_take(pages);
    *pool_fragment(pages, id) = (struct fragment){known->pages, .lane = (uint8_t)number};
    known->pages = id;
    return pool_fragment(pages, id);
}

static void name_asset(void *context, uint64_t guid)
{
    struct naming *naming = context;
    struct tick *tick = naming->tick;
    const struct asset *asset =
        snapshot_asset_at(tick->snapshot, snapshot_asset_place(tick->snapshot, guid));
    struct fragment *page = page_for(tick, asset->index / PAGE_ASSETS);
    uint32_t byte = asset->index % PAGE_ASSETS / 8, bit = asset->index % 8;
    if (naming->failed || (page && page->bytes[byte] >> bit & 1))
        return;

    struct piece pieces[] = {{&(uint8_t){RELIABLE_ASSET}, 1}, {asset->path, asset->size}};
    if ((naming->may_wait && !reliable_has_spare(tick, 1 + asset->size)) ||
        !reliable_put(tick, pieces, COUNT_OF(pieces), NULL, 0)) {
        naming->failed = true;
        return;
    }
    counter_add(tick->replicator->counters, COUNTER_ASSETS_NAMED, 1);
    if (page) {
        page->bytes[byte] |= (uint8_t)(1U << bit);
        tick->recipient->assets.end = stream_end(&tick->recipient->streams[STREAM_RELIABLE]);
    }
}

static void name_in_records(struct naming *naming, const struct actor *actor, unsigned share)
{
    /* A client has the paths in its own levels. */
    const struct placement *placed =
        actor->extras && !actor->extras->outer ? actor->extras->placement : NULL;
    FOR_EACH_BIT (number, share & SHARE_SECTIONS) {
        const struct section *section = &actor->cls->layout->sections[number];
        const uint8_t *stored = actor_full_record(actor, actor_part(actor, share, number));
        for (uint32_t i = 0; i < section->count; i++) {
            const struct property *property = section->properties[i];
            if (!placed || !property_equal(property, stored, placed->state + property->offset))
                property_visit(property, stored, THRONG_TYPE_ASSET, name_asset, naming);
            stored += property_size(property, stored);
        }
    }
}

static bool name_all(struct naming *naming, struct mention mention)
{
    const struct call *call = mention.call;
    if (mention.actor && mention.actor->cls->has_assets)
        name_in_records(naming, mention.actor, mention.share);
    if (call && !call->tears_off)
        call_visit(call->actor->cls->layout, call->rpc, call->args, THRONG_TYPE_ASSET, name_asset,
                   naming);
    if (mention.item)
        item_visit(mention.property, mention.item->bytes, THRONG_TYPE_ASSET, name_asset, naming);
    return !naming->failed;
}

static enum introduction flush(struct tick *tick)
{
    const struct stream *stream = &tick->recipient->streams[STREAM_RELIABLE];
    while (stream->sent_end < tick->recipient->assets.end) {
        if (!stream_has_window(stream))
            return INTRODUCTION_WAITS;
        if (!stream_send(tick, STREAM_RELIABLE))
            return INTRODUCTION_HAS_NO_ROOM;
    }
    return INTRODUCED;
}

enum introduction assets_introduce(struct tick *tick, struct mention mention)
{
    /* Earlier paths go first, or new ones could keep an earlier value waiting for ever. */
    enum introduction earlier = flush(tick);
    if (earlier != INTRODUCED)
        return earlier;
    bool named = name_all(&(struct naming){tick, .may_wait = true}, mention);
    return named ? flush(tick) : INTRODUCTION_WAITS;
}

bool assets_queue(struct tick *tick, struct mention mention)
{
    return name_all(&(struct naming){.tick = tick}, mention);
}

void assets_forget(struct known_assets *known, struct pool *pages)
{
    while (known->pages) {
        uint32_t id = known->pages;
        known->pages = pool_fragment(pages, id)->next;
        pool_give(pages, id);
    }
}
