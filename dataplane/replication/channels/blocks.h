/* How a connection's channels take blocks from the shard's pools. For channels.c. */
#pragma once

#include "dataplane/replication/channels/channels.h"

uint32_t blocks_numbers_left(const struct channels *channels, const struct blocks *blocks);

/* How many of that kind it can add. A crowd takes none that is kept, and needs a front too. */
uint32_t blocks_within_reach(const struct channels *channels, const struct blocks *blocks,
                             enum block_kind kind);
struct block *blocks_add(struct channels *channels, struct blocks *blocks, enum block_kind kind,
                         uint64_t frame);

/* For a lean block. The locator knows of a lane's last actor until this is called. */
void blocks_unlist(const struct channels *channels, struct blocks *blocks,
                   const struct block *block, uint64_t lane);
