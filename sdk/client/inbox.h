/* Calls from the appliance: the reliable stream's fragments and entries, and unreliable calls. */
#pragma once

#include "protocol/base/buffer.h"

struct decoder;

/* All zero is empty. A bad payload ends the connection, so nothing here is ever undone. */
struct inbox {
    struct buffer entry; /* the fragments so far of one that has not ended */
    uint64_t taken;
};

/* The readers of MESSAGE_FRAGMENT and MESSAGE_CALL. */
void inbox_read_fragment(struct decoder *decoder, uint64_t operand);
void inbox_read_call(struct decoder *decoder, uint64_t slot);

/* After a payload's last message: gives each of its calls a replica, and checks the arguments. */
void inbox_match_calls(struct decoder *decoder);

void inbox_free(struct inbox *inbox);
