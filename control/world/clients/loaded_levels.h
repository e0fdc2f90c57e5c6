/* The levels that a member has loaded, by name, for a source or an origin that comes later. */
#pragma once

#include "control/world/news.h"
#include "dataplane/connection_view.h"

/* What a client says of a level: u16 its number for it, u8 whether loaded, u64 hash, the name. */
struct level_news {
    uint16_t number;
    bool loaded;
    uint64_t hash;
    const char *name; /* borrowed */
    size_t size;
};

enum {
    MAX_LEVEL_NEWS_BYTES = 2 + 1 + 8 + MAX_PATH_BYTES
};

/* Takes all of `in`. False if it is malformed. */
bool level_news_read(struct reader in, struct level_news *news);
uint8_t *level_news_put(uint8_t *at, const struct level_news *news);

/* It holds at most one for each of the client's numbers. */
void loaded_levels_change(struct member *member, const struct level_news *news);

/* `*cursor` starts at 0. False after the last. */
bool loaded_levels_next(const struct member *member, size_t *cursor, struct level_news *news);

void loaded_levels_tell(const struct member *member, const struct source_events *events);
