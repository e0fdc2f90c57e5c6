/* The two streams from the appliance, reliable and bulk: their fragments and their entries. */
#pragma once

#include "protocol/base/buffer.h"

struct decoder;

/* All zero is empty. A bad payload ends the connection, so nothing here is ever undone. */
struct inbox {
    struct buffer entry; /* the fragments so far of one that has not ended */
    uint64_t taken;
    bool is_void; /* one of them was */
};

/* The readers of MESSAGE_FRAGMENT and MESSAGE_BULK. */
void inbox_read_reliable(struct decoder *decoder, uint64_t operand);
void inbox_read_bulk(struct decoder *decoder, uint64_t operand);
