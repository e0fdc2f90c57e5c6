/* What a portrait or the tap has to say, as whole feed messages. */
#pragma once

#include "protocol/base/buffer.h"

/* All zero is empty. */
struct passage {
    struct buffer preface; /* DECLAREs and ASSETs */
    struct buffer frame;   /* one FRAME, which follows them */
};

static inline size_t passage_size(const struct passage *passage)
{
    return passage->preface.size + passage->frame.size;
}

/* Room for passage_size(). */
static inline uint8_t *put_passage(uint8_t *at, const struct passage *passage)
{
    at = put_bytes(at, passage->preface.data, passage->preface.size);
    return put_bytes(at, passage->frame.data, passage->frame.size);
}

static inline void passage_free(struct passage *passage)
{
    buffer_free(&passage->preface);
    buffer_free(&passage->frame);
}
