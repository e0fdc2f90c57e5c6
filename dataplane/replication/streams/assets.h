/*
 * The PackageMap for assets. A value names an asset by NetGUID alone. Its path goes into the
 * reliable stream once, when the first value that names it is about to be sent.
 */
#pragma once

#include "dataplane/replication/package_map.h"
#include "dataplane/replication/streams/stream.h"

enum {
    ASSET_PAGES_PER_CONNECTION = 1,
    SPARE_ASSET_PAGES = 1024,
};

/* All zero knows none. */
struct known_assets {
    uint32_t pages; /* a list of fragments from a pool of their own, each a bitmap */
    uint64_t end;   /* of the reliable stream, after the last path */
};

/* What is about to be sent. Any part may be missing. */
struct mention {
    const struct actor *actor; /* its full records for `share` */
    unsigned share;
    const struct call *call;
    const struct property *property; /* with `item` */
    const struct bulk_item *item;
};

/* Sends the paths that the client lacks. What names them may follow only when INTRODUCED. */
enum introduction assets_introduce(struct tick *tick, struct mention mention);

/* For a reliable call, which cannot wait: queues them. False if there is no room. */
bool assets_queue(struct tick *tick, struct mention mention);

void assets_forget(struct known_assets *known, struct pool *pages);
